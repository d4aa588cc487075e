"""What a column's name says about it. Each pattern is matched against the name's whole words."""

import re

_ENTITY = (
    "customer|cust|client|account|acct|acc|member|user|person|subscriber|patient|student|employee|emp|household"
    "|bank|branch|store|shop|district|row|record|serial|sl|sr|s|order|invoice|policy|card|loan|contract|case"
    "|respondent|kunden?|cliente|klant"
)
KEY = (
    r"id|ids|uuid|guid|key$|^index$|^unnamed|^(no|nr)$|^#$"
    rf"|({_ENTITY}) ?(id|key|no|nr|num|number|nummer|code|ref|#)$"
)
PERSON_KEY = "^id$|(customer|cust|client|account|member|user|patient) ?(id|key|no|number)"
ENTITY = rf"^({_ENTITY})$"
DATE = "date|dt|dob|day|since|datum|fecha|joined|created|opened|birth|signup"
POSTCODE = "zip|zipcode|zip5|postcode|post code|postal|postalcode|plz|pincode|pin code|cep"
PHONE = "phone|telephone|tel|telefon|telefono|mobile|cell|fax|msisdn|whatsapp|contact"
PERSONAL = (
    "^name$|(first|last|full|given|family|middle|user|customer|client|contact|member) ?name"
    "|surname|e ?mail( address)?$"
    "|address$|street|ssn|passport|iban|comments?|notes?|remarks?|feedback|description"
)
PROTECTED = (
    "sex|gender|geschlecht|sexo|sexe|male|female|marital|maritalstatus|married"
    "|marriage|civil status|ethnicity|ethnic|race"
    "|religion|religious|caste|nationality|citizenship|native country"
    "|disability|disabled|sexual|pregnant|pregnancy"
)
PROTECTED_LEVELS = [
    {"male", "female"},
    {"man", "woman"},
    {"m", "f"},
    {"married", "single"},
    {"married", "divorced"},
]
OUTCOME = (
    "churn|churned|attrition|attrited|exited|response$|responded|converted|^y$|^target$|^label$|^class$|^findings$"
    "|defaulted|default payment|is fraud|^segment$|^segmentation$|^cluster$|prediction|predicted|classifier"
)
CODE = (
    "(region|channel|type|category|class|group|code|status|zone|area|state|county|city|country|branch|store|climate"
    "|occupation|job|profession|industry|sector|department|plan|product|source|method|brand|language|cd)$"
)
COUNT = "num|number|n|count|cnt|total|per|avg|mean"
CALENDAR = "^(day|month|weekday|dow|day of (the )?(week|month))$"
MONEY = (
    "amount|amt|mnt|spend|spent|spending$|sales|revenue|purchases|balance|payments|advance|charges?|income|deposits"
    "|withdrawals|monetary|profit|turnover|value|salary|price|cost|gdp"
)
NOT_A_TOTAL = (
    "frequency|freq|rate|ratio|share|prc|pct|percent|%|score|trx|num|number|count|avg|mean|median|minimum|per"
)


def readable(name: str) -> str:
    """`CASH_ADVANCE` and `CashAdvance` as "cash advance". Short capitals are taken for an abbreviation."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name.replace("_", " ")).split() or [name]
    shouted = name.isupper() and len(name) > 4
    return " ".join(word.lower() if shouted or (word.istitle() and len(word) > 1) else word for word in spaced)


def words(name: str) -> list[str]:
    """`MntWines2`, `mnt_wines_2` and `MNT WINES 2` have the same words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[^\W\d])(?=\d)", " ", name)
    return re.findall(r"[^\W_]+|[#%]", spaced.casefold())


def named(name: str, pattern: str) -> bool:
    return re.search(rf"(?<!\S)(?:{pattern})(?!\S)", " ".join(words(name))) is not None


def is_year(name: str, value: float) -> bool:
    return 1800 < value < 2200 and named(name, "year|yr|yob")


def is_key_name(name: str) -> bool:
    return named(name, KEY)
