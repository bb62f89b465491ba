"""Item types, file formats, Hub downloads and the sample benchmark."""
