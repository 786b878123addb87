"""Well-known places, which are recognised wherever they stand and however they are capitalised."""

from ..cues import pattern

_CITIES = {
    "Argentina": "Buenos Aires",
    "Australia": "Sydney, Melbourne",
    "Austria": "Vienna",
    "Belgium": "Brussels",
    "Brazil": "São Paulo, Rio de Janeiro",
    "Canada": "Toronto, Vancouver, Montreal",
    "China": "Beijing, Shanghai, Hong Kong, Shenzhen",
    "Denmark": "Copenhagen",
    "Egypt": "Cairo",
    "France": "Paris, Lyon, Marseille",
    "Germany": "Berlin, Munich, Hamburg",
    "Greece": "Athens",
    "India": "New Delhi, Delhi, Mumbai, Bangalore",
    "Ireland": "Dublin",
    "Italy": "Rome, Milan, Venice",
    "Japan": "Tokyo, Kyoto, Osaka",
    "Kenya": "Nairobi",
    "Mexico": "Mexico City",
    "Netherlands": "Amsterdam",
    "Nigeria": "Lagos",
    "Norway": "Oslo",
    "Poland": "Warsaw",
    "Portugal": "Lisbon, Porto",
    "Russia": "Moscow",
    "South Africa": "Cape Town",
    "South Korea": "Seoul",
    "Spain": "Madrid, Barcelona",
    "Sweden": "Stockholm",
    "Switzerland": "Zurich, Geneva",
    "Thailand": "Bangkok",
    "United Kingdom": "London, Edinburgh, Manchester",
    "United States": "New York, San Francisco, Los Angeles, Chicago, Boston, Seattle, Miami",
    "中国": "北京, 上海, 广州, 深圳, 杭州, 南京, 成都, 武汉, 西安, 重庆, 天津, 香港",
    "日本": "东京, 東京, 大阪",
    "法国": "巴黎",
    "英国": "伦敦",
    "美国": "纽约, 旧金山",
}
COUNTRIES = frozenset(_CITIES)
COUNTRY_OF = {city: country for country, cities in _CITIES.items() for city in cities.split(", ")}

_BY_LOWER_CASE = {name.lower(): name for name in (*COUNTRY_OF, *_CITIES)}
_KNOWN = pattern(rf"(?<![a-z])(?:{'|'.join(_BY_LOWER_CASE)})(?![a-z])")


def known_places(text: str) -> list[str]:
    return list(dict.fromkeys(_BY_LOWER_CASE[name] for name in _KNOWN.findall(text.lower())))
