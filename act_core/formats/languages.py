"""Whisper's language codes, each with its name and its code in ISO 639-2, which PBCore requires."""

_TABLE = """
    af:afr:Afrikaans am:amh:Amharic ar:ara:Arabic as:asm:Assamese az:aze:Azerbaijani ba:bak:Bashkir
    be:bel:Belarusian bg:bul:Bulgarian bn:ben:Bengali bo:tib:Tibetan br:bre:Breton bs:bos:Bosnian
    ca:cat:Catalan cs:cze:Czech cy:wel:Welsh da:dan:Danish de:ger:German el:gre:Greek en:eng:English
    es:spa:Spanish et:est:Estonian eu:baq:Basque fa:per:Persian fi:fin:Finnish fo:fao:Faroese fr:fre:French
    gl:glg:Galician gu:guj:Gujarati ha:hau:Hausa haw:haw:Hawaiian he:heb:Hebrew hi:hin:Hindi hr:hrv:Croatian
    ht:hat:Haitian_Creole hu:hun:Hungarian hy:arm:Armenian id:ind:Indonesian is:ice:Icelandic it:ita:Italian
    ja:jpn:Japanese jw:jav:Javanese ka:geo:Georgian kk:kaz:Kazakh km:khm:Khmer kn:kan:Kannada ko:kor:Korean
    la:lat:Latin lb:ltz:Luxembourgish ln:lin:Lingala lo:lao:Lao lt:lit:Lithuanian lv:lav:Latvian
    mg:mlg:Malagasy mi:mao:Maori mk:mac:Macedonian ml:mal:Malayalam mn:mon:Mongolian mr:mar:Marathi
    ms:may:Malay mt:mlt:Maltese my:bur:Burmese ne:nep:Nepali nl:dut:Dutch nn:nno:Norwegian_Nynorsk
    no:nor:Norwegian oc:oci:Occitan pa:pan:Punjabi pl:pol:Polish ps:pus:Pashto pt:por:Portuguese
    ro:rum:Romanian ru:rus:Russian sa:san:Sanskrit sd:snd:Sindhi si:sin:Sinhala sk:slo:Slovak
    sl:slv:Slovenian sn:sna:Shona so:som:Somali sq:alb:Albanian sr:srp:Serbian su:sun:Sundanese
    sv:swe:Swedish sw:swa:Swahili ta:tam:Tamil te:tel:Telugu tg:tgk:Tajik th:tha:Thai tk:tuk:Turkmen
    tl:tgl:Tagalog tr:tur:Turkish tt:tat:Tatar uk:ukr:Ukrainian ur:urd:Urdu uz:uzb:Uzbek vi:vie:Vietnamese
    yi:yid:Yiddish yo:yor:Yoruba yue:chi:Cantonese zh:chi:Chinese
    """
_ROWS = [row.split(":") for row in _TABLE.split()]
ISO_639_2 = {code: iso for code, iso, _ in _ROWS}
LANGUAGE_NAMES = {code: name.replace("_", " ") for code, _, name in _ROWS}
