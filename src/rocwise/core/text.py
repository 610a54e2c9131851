"""Users' names, made safe to show."""

import unicodedata


def printable(value: object) -> str:
    """Text with control characters spelt out, so that it cannot steer a terminal or break XML."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs", "Cn") else char
        for char in str(value)
    )


def shortened(name: object, most: int = 40) -> str:
    text = printable(name)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def text_width(text: str) -> int:
    """In Latin letters, of which a Chinese character takes two."""
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)
