# The explorer's tests.
