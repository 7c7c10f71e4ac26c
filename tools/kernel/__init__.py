"""What runs a page's cells in the reader's browser. The build zips it up with the library."""
