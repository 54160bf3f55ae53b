from typing import Any

from django import forms

from tenpercent_scoring.reading.roster import RosterColumns, RosterTable, guess_columns


class RosterFileForm(forms.Form):
    file = forms.FileField(
        label="Roster",
        help_text="A table with an id or an e-mail address, and perhaps a name. A preview follows.",
    )


class RosterColumnsForm(forms.Form):
    def __init__(self, data: Any, table: RosterTable) -> None:
        self.guess = guess_columns(table)
        super().__init__(data, initial=vars(self.guess))
        choices = list(enumerate(table.labels))
        for name, label, otherwise in (("id", "Id", "Use the address"), ("email", "E-mail address", "None")):
            self.fields[name] = forms.TypedChoiceField(
                label=label, choices=[("", otherwise), *choices], coerce=int, empty_value=None, required=False
            )
        self.fields["names"] = forms.TypedMultipleChoiceField(
            label="Name",
            choices=choices,
            coerce=int,
            required=False,
            widget=forms.CheckboxSelectMultiple({"class": "inline"}),
        )

    def columns(self) -> RosterColumns:
        if not self.is_valid():
            return self.guess
        chosen = self.cleaned_data
        return RosterColumns(id=chosen["id"], names=tuple(chosen["names"]), email=chosen["email"])
