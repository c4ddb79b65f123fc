"""RTF, DOC and PPT: the formats that came before XML."""
