"""Make the Chinese edition from the English course and its catalogues."""
