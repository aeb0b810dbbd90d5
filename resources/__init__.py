"""Files that ship with Coppice: the icon and the samples."""
