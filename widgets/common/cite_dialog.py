"""The references to cite, which may be more than a screen holds."""

from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget


class CiteDialog(QDialog):
    def __init__(self, references: list[str], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Cite")
        self.resize(720, 520)
        text = "\n\n".join(references)
        listing = QPlainTextEdit(text, readOnly=True, tabChangesFocus=True)
        listing.setAccessibleName("References")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.copy = buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(lambda: QApplication.clipboard().setText(text))
        layout = QVBoxLayout(self)
        layout.addWidget(listing)
        layout.addWidget(buttons)
