"""Office files and books. anydoc parses them; these modules guard it and write what it finds as HTML."""
