"""Update rules, one to a file."""
