"""A module for each row of `input_types.TABLE`, with `convert(source, options) -> Document`."""
