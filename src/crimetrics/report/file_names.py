"""The names of the files that are saved, which commands need before any work starts."""

MODEL_FILE, SCORE_SHEET, CALCULATOR = INSTRUMENT_FILES = (
    "model.crimetrics",
    "score-sheet.html",
    "calculator.html",
)
EXPORTED = {
    "docx": "tables.docx",
    "xlsx": "tables.xlsx",
    "tex": "tables.tex",
    "svg": "figure-*.svg",
    "png": "figure-*.png",
}
"""By the form of export. A star stands for a figure's number."""
