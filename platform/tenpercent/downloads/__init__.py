"""Sending stored files, tables and archives, for the pages and the API alike."""

from tenpercent.downloads.responses import download, download_archive, download_table

__all__ = ["download", "download_archive", "download_table"]
