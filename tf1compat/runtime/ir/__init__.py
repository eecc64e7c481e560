"""The intermediate representation: immutable instructions on numbered values."""
