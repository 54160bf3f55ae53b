#!/usr/bin/env python3
import sys

from tenpercent.cli.main import main

if __name__ == "__main__":
    sys.argv.insert(1, "manage")
    main()
