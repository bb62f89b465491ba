"""What a coordinator can say of a language's writing, and what is proposed for the languages that jawabu knows."""

from django.utils.translation import gettext_lazy as _

SCRIPTS = {
    "Latn": _("Latin"),
    "Arab": _("Arabic"),
    "Ethi": _("Ge'ez"),
    "Tfng": _("Tifinagh"),
    "Nkoo": _("N'Ko"),
    "Adlm": _("Adlam"),
    "Vaii": _("Vai"),
    "Osma": _("Osmanya"),
    "Cyrl": _("Cyrillic"),
    "": _("Another script"),
}
RIGHT_TO_LEFT = ("Arab", "Nkoo", "Adlm")

DECIMAL_MARKS = {"": _("Either"), ".": "2.5", ",": "2,5", "٫": "٢٫٥"}
THOUSANDS_SEPARATORS = {"": _("Any"), ",": "10,000", ".": "10.000", " ": "10\xa0000", "'": "10'000", "٬": "١٠٬٠٠٠"}

# Model-written, and only a proposal: the coordinator can change them.
LETTERS = {
    "amh": "። ፣ ፤ ፦ ፧ « »",
    "ara": "، ؛ ؟ \u064e \u064f \u0650 \u0651 \u0652 \u064b « »",
    "ewe": "ɖ ɛ ƒ ɣ ŋ ɔ ʋ \u0303 \u0301 \u0300",
    "fra": "é è ê à â ç î ï ô û ù œ « »",
    "hau": "ɓ ɗ ƙ ƴ ʼ",
    "ibo": "ị ọ ụ ṅ \u0301 \u0300",
    "lin": "ɛ ɔ \u0301 \u0302 \u030c",
    "lug": "ŋ",
    "sot": "š",
    "twi": "ɛ ɔ",
    "vai": "꘍ ꘎ ꘏",
    "wol": "à é ë ñ ŋ ó",
    "yor": "ẹ ọ ṣ \u0300 \u0301 \u0304",
}
