"""What runs inside a Gradescope container: the sandboxed engine, on one submission."""
