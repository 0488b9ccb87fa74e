"""The compiled loops under the similarities. They stand apart so that their cache stays fresh."""
