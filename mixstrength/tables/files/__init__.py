"""Each format of file, to plain grids of cells and back. Nothing here knows what a cell means.

`formats` tells them apart. An .xlsx is answered in place, by `xlsx_patching`; anything else that is asked for as a
workbook is written by `new_workbook`.
"""
