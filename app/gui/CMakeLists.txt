# The explorer's targets.
