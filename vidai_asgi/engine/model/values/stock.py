"""Values that suit a field's name or format, for when the conversation has none."""

import uuid
from collections.abc import Callable
from random import Random

_PEOPLE = ("Alex Morgan", "Priya Nair", "Chen Wei", "Sofia Rossi")
BY_WORD: dict[str, tuple[str, ...]] = {
    "first": ("Alex", "Priya", "Sofia"),
    "last": ("Morgan", "Nair", "Rossi"),
    "surname": ("Morgan", "Nair", "Rossi"),
    "username": ("amorgan", "pnair", "srossi"),
    "city": ("Paris", "Tokyo", "Nairobi", "Toronto"),
    "location": ("Paris", "Tokyo", "Nairobi", "Toronto"),
    "destination": ("Lisbon", "Seoul", "Sydney"),
    "origin": ("London", "Madrid", "Chicago"),
    "country": ("France", "Japan", "Kenya", "Canada"),
    "street": ("12 Market Street", "48 Station Road"),
    "address": ("12 Market Street, Springfield", "48 Station Road, Riverton"),
    "zip": ("94103", "10001"),
    "postal": ("94103", "10001"),
    "phone": ("+1-202-555-0143", "+1-202-555-0178"),
    "company": ("Example Ltd", "Sample Industries"),
    "currency": ("USD", "EUR", "JPY"),
    "language": ("en", "fr", "ja"),
    "timezone": ("Europe/Paris", "Asia/Tokyo", "UTC"),
    "color": ("blue", "green", "amber"),
    "status": ("active", "pending", "complete"),
    "unit": ("celsius", "metric"),
    "weather": ("sunny", "cloudy", "light rain"),
    "condition": ("sunny", "cloudy", "light rain"),
    "path": ("notes/readme.txt", "data/report.csv"),
    "file": ("readme.txt", "report.csv"),
    "ticker": ("ACME", "XMPL"),
    "symbol": ("ACME", "XMPL"),
    "expression": ("2 + 2", "6 * 7"),
    "author": _PEOPLE,
    "name": _PEOPLE,
}
RANGES: dict[str, tuple[float, float]] = {
    "age": (18, 80),
    "year": (1990, 2025),
    "month": (1, 12),
    "day": (1, 28),
    "hour": (0, 23),
    "temperature": (5, 30),
    "temp": (5, 30),
    "latitude": (-60, 60),
    "lat": (-60, 60),
    "longitude": (-170, 170),
    "lon": (-170, 170),
    "population": (50_000, 9_000_000),
    "price": (5, 200),
    "amount": (5, 500),
    "rating": (1, 5),
    "star": (1, 5),
    "confidence": (0.6, 1),
    "probability": (0, 1),
    "score": (0, 1),
    "count": (1, 10),
    "quantity": (1, 10),
    "night": (1, 7),
    "limit": (5, 20),
    "id": (1, 9999),
}


def _date(random: Random) -> str:
    return f"{random.randint(2021, 2025)}-{random.randint(1, 12):02}-{random.randint(1, 28):02}"


def _time(random: Random) -> str:
    return f"{random.randint(8, 18):02}:{random.randrange(60):02}:00Z"


def _uuid(random: Random, version: int = 4) -> str:
    text = str(uuid.UUID(int=random.getrandbits(128), version=4))
    return f"{text[:14]}{version}{text[15:]}"


FORMATS: dict[str, Callable[[Random], str]] = {
    "date": _date,
    "time": _time,
    "date-time": lambda r: f"{_date(r)}T{_time(r)}",
    "duration": lambda r: f"PT{r.randint(1, 999)}M",
    "email": lambda r: f"{r.choice(('alex', 'priya', 'chen'))}{r.randint(1, 999)}@example.com",
    "name-email": lambda r: f"Alex Morgan <alex{r.randint(1, 999)}@example.com>",
    "hostname": lambda r: f"host{r.randint(1, 999)}.example.com",
    "uri": lambda r: f"https://example.com/{r.randint(1, 9999)}",
    "ipv4": lambda r: f"192.0.2.{r.randint(1, 254)}",
    "ipv6": lambda r: f"2001:db8::{r.randint(1, 0xFFFF):x}",
    "ipv4network": lambda r: f"192.0.2.{r.randrange(0, 256, 4)}/30",
    "ipv6network": lambda r: f"2001:db8:{r.randint(1, 0xFFFF):x}::/48",
    "uuid": _uuid,
    "base64": lambda r: f"bW9j{r.randint(1000, 9999)}",
    "jwt": lambda r: f"eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.e30.c2ln{r.randint(1000, 9999)}",
    "multi-host-uri": lambda r: f"postgresql://db{r.randint(1, 99)}.example.com/app",
    "json-pointer": lambda r: f"/items/{r.randint(0, 999)}",
    "relative-json-pointer": lambda r: f"0/items/{r.randint(0, 999)}",
    "json-string": lambda r: str(r.randint(1, 999)),
    "regex": lambda r: f"^item-{r.randint(1, 999)}$",
    **{f"uuid{v}": lambda r, v=v: _uuid(r, v) for v in range(1, 9)},
}
_SAME_FORMAT = {
    "uri": ("url", "iri", "uri-reference", "iri-reference", "uri-template", "link", "website"),
    "email": ("idn-email",),
    "hostname": ("idn-hostname", "host", "domain"),
    "date": ("birthday", "dob", "deadline"),
    "date-time": ("datetime", "timestamp", "at"),
    "ipv4": ("ip", "ipvanyaddress", "ipv4interface", "ipvanyinterface"),
    "ipv6": ("ipv6interface",),
    "ipv4network": ("cidrv4", "ipvanynetwork"),
    "ipv6network": ("cidrv6",),
    "uuid": ("guid",),
    "base64": ("byte", "base64url"),
}
FORMAT_NAMES = {name: name for name in FORMATS}
FORMAT_NAMES |= {alias: name for name, aliases in _SAME_FORMAT.items() for alias in aliases}
SHORTEST = {"email": "a@ex.io", "uri": "https://ex.io", "hostname": "ex.io"}
