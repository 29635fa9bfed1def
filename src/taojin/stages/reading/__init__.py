"""Read files of every format. Not a stage: ingest uses it, and so does any stage that is given files to read.

Start from `texts.read_texts`, `texts.read_records` and `discovery.discover`, and set `reads_files` on the stage.
"""
