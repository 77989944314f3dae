"""One module or folder for each producer of files. A format turns its own files into tables."""
