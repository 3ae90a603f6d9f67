"""Commands for graders."""

import typer

app = typer.Typer()
