"""Reading tables and machine records, as profilers write them or as people save them."""
