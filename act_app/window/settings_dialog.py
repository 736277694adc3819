"""The settings: model, device, style, beam size, spoken words and appearance."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from act_app.settings import Appearance, Settings
from act_app.window.fitting import Scrolled, resize_within_screen
from act_app.window.widgets import Label, check_box, column
from act_core.model_store.catalogue import FUSED, WHISPERS, default_model, installed_models
from act_core.model_store.speakers import DOWNLOAD_MB, has_speaker_model
from act_core.model_store.whispers import RECOMMENDED, is_available
from act_core.options import LANGUAGES, LIMITS, MOST_TERM_CHARACTERS, SPEAKER_COUNTS, tidy_terms

STYLES = {"sentence": "Sentence: “A dog barks”", "label": "Short label: “dog barking”"}
CHOOSE_FOLDER = ""  # the value of the speech model's entry that opens a folder dialog
APPEARANCES: dict[Appearance, str] = {"system": "System default", "light": "Light", "dark": "Dark"}


class SettingsDialog(QDialog):
    def __init__(self, settings: Settings, parent: QWidget) -> None:
        super().__init__(parent)
        self._settings = settings
        models = {model.name: f"{model.name} ({model.megabytes:.0f} MB)" for model in installed_models()}
        gpu = {"mps": "Apple GPU (MPS)"} if sys.platform == "darwin" else {"cuda": "NVIDIA GPU (CUDA)"}
        default: dict[str | None, str] = {None: _default_label()}
        self.model = _combo_box(default | models, settings.model)
        self.device = _combo_box(
            {"auto": "Automatic (GPU if available)", "cpu": "CPU", **gpu}, settings.device
        )
        self.caption_style = _combo_box(STYLES, settings.style)
        self.appearance = _combo_box(APPEARANCES, settings.appearance)
        self.beam_size = QSpinBox(minimum=LIMITS["beam_size"][0], maximum=LIMITS["beam_size"][-1])
        self.beam_size.setValue(settings.beam_size)

        form = QFormLayout(verticalSpacing=10, horizontalSpacing=16)
        form.addRow("&Model", self.model)
        form.addRow("&Device", self.device)
        form.addRow("&Style", self.caption_style)
        form.addRow("&Beam size", self.beam_size)
        form.addRow("", Label("A larger beam gives more alternative captions, but is slower.", "muted"))
        self._add_speech(form)
        form.addRow("&Appearance", self.appearance)
        note = Label(
            "Changes apply to the selected sound and to new ones. For others, use Sound > Caption Again.",
            "muted",
            wrap=True,
        )
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.setContentsMargins(0, 0, 0, 0)
        fields = Scrolled(form)
        self.setLayout(column(fields, note, buttons, grow=fields, spacing=16, margin=20))
        self.setWindowTitle("Settings")
        # Qt prefers a scroll area to be low, however much it holds.
        hidden = form.sizeHint().height() - fields.sizeHint().height()
        resize_within_screen(self, self.sizeHint().width(), self.sizeHint().height() + hidden)

    def _add_speech(self, form: QFormLayout) -> None:
        settings = self._settings
        sizes: dict[str | None, str] = {None: "Off"}
        sizes |= {name: _whisper_label(name) for name in WHISPERS}
        self.speech_model = _combo_box(sizes | {CHOOSE_FOLDER: "From a folder…"}, settings.speech_model)
        self.speech_model.activated.connect(self._ask_for_folder)
        names = sorted((_language_name(code), code) for code in LANGUAGES)
        detected: dict[str | None, str] = {None: "Detect automatically"}
        self.language = _combo_box(detected | {code: name for name, code in names}, settings.language)
        self.translate = check_box("&Translate into English", settings.translate)
        form.addRow("Spoken &words", self.speech_model)
        form.addRow(
            "",
            Label(
                "Larger models make fewer mistakes. For live use, small and above need a fast computer.",
                "muted",
            ),
        )
        form.addRow("&Language", self.language)
        form.addRow("", self.translate)
        download = "" if has_speaker_model() else f" ({DOWNLOAD_MB} MB download)"
        counts: dict[int | None, str] = {None: "Do not tell them apart", 0: f"Tell them apart{download}"}
        counts |= {count: f"There are {count}{download}" for count in SPEAKER_COUNTS[1:]}
        self.speakers = _combo_box(counts, settings.speaker_count if settings.speakers else None)
        self.terms = QLineEdit(settings.terms, placeholderText="Names and unusual words, between commas")
        self.terms.setMaxLength(MOST_TERM_CHARACTERS)
        form.addRow("S&peakers", self.speakers)
        form.addRow("&Names and terms", self.terms)

    def _ask_for_folder(self) -> None:
        box = self.speech_model
        if box.currentData() == CHOOSE_FOLDER:
            if folder := QFileDialog.getExistingDirectory(self, "Choose a Whisper model folder"):
                box.addItem(folder, folder)
            box.setCurrentIndex(box.count() - 1 if folder else 0)

    def applied_to(self, current: Settings) -> Settings:
        """`current`, with the choices in this dialog."""
        return replace(
            current,
            model=self.model.currentData(),
            device=self.device.currentData(),
            beam_size=self.beam_size.value(),
            style=self.caption_style.currentData(),
            speech_model=self.speech_model.currentData() or None,
            language=self.language.currentData(),
            translate=self.translate.isChecked(),
            speakers=self.speakers.currentData() is not None,
            speaker_count=self.speakers.currentData() or 0,
            terms=tidy_terms(self.terms.text())[:MOST_TERM_CHARACTERS],
            appearance=self.appearance.currentData(),
        )


def _default_label() -> str:
    return "Default (built-in and EfficientAT together)" if default_model() == FUSED else "Default (built-in)"


def _whisper_label(name: str) -> str:
    label = f"Whisper {name.removeprefix('whisper-')}"
    if name == RECOMMENDED:
        label += ", recommended"
    if not is_available(name):
        label += f" ({WHISPERS[name]:,} MB download)"
    return label


def _language_name(code: str) -> str:
    language = QLocale.codeToLanguage({"jw": "jv", "tl": "fil"}.get(code, code))
    return code if language == QLocale.Language.AnyLanguage else QLocale.languageToString(language)


def _combo_box(texts: Mapping[Any, str], current: object) -> QComboBox:
    """An entry for each value in `texts`, with `current` selected."""
    box = QComboBox()
    for value, text in texts.items():
        box.addItem(text, value)
        if value == current:
            box.setCurrentIndex(box.count() - 1)
    if current not in texts:  # a model folder, or a choice made on another machine
        box.addItem(str(current), current)
        box.setCurrentIndex(box.count() - 1)
    return box
