// The wording around dates in English, German and French. Every pattern is for text without accents.

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|").replaceAll("_", " ")})`;
const pattern = (source: string): RegExp => new RegExp(source, "iu");

const WEEKDAY = anyOf(`(?:mon|tues|wednes|thurs|fri|satur|sun)day mon tues? wed thu(?:rs?)? fri sat sun
  (?:mon|diens|donners|frei|sams|sonn)tag mittwoch sonnabend mo di mi do fr sa so
  (?:lun|mar|mercre|jeu|vendre|same)di dimanche lun mar mer jeu ven sam dim`);

/** What may stand right before a date without changing what it means, as in "Montag, den". */
export const LEAD_IN = pattern(
  String.raw`(?<![\p{L}.])(?:(?:le )?${WEEKDAY}\.?,? )?(?<article>(?:den|le|the|this|d\.|(?<=, )am) ?)?(?:${WEEKDAY} )?$`,
);

const KIND = anyOf(`(?:tax_)?invoice bill(?:ing)? letter document report statement notice receipt quot(?:e|ation)
  estimate credit_note certificate
  rechnung beleg brief schreiben dokument(?:en)? bericht befund bescheid angebot gutschrift quittung mahnung gutachten
  facture facturation lettre courrier rapport releve devis avoir quittance attestation`);
const MADE = anyOf("issue issuance ausstellung erstell(?:ung)? ausfertigung druck emission edition etablissement");
const OF = "(?:of (?:this |the )?|de[rs] |de (?:la )?|du |d['’]|de l['’])";
const END = String.raw`\.?[ \t]*[:.]?\s*$`;
/** A caption starts its line, or follows another column or another caption's value. */
const START = String.raw`(?:^|\t| {2}|[|·•;] ?|\d\S* |, |: \S+ )`;

/** A caption that says no more than "date", so that its surroundings decide whose date it is. */
export const PLAIN_CAPTION = pattern(
  `${START}(?:(?:ort|place|lieu)(?:, ?| ?/ ?| und | and | et ))?${anyOf(
    `date(?:_?/_?|_and_|_&_|_et_)(?:time|heure) datum(?:_?/_?|_und_)(?:uhr)?zeit dat(?:e|um)_?/_?dat(?:e|um)
    date datum dated today['’]s_date sent gesendet envoye`,
  )}${END}`,
);

/** A caption that names the making of a document, such as "Invoice date". A reminder may cite another's this way. */
export const ISSUE_CAPTION = pattern(
  String.raw`(?<!(?:your|original|previous|last|ihre?[sr]?|votre) )(?<![\p{L}-])(?:(?:${KIND}|${MADE})s?(?:-?/\p{L}+-?)?[ -]?(?:date|datum)|(?:date|datum) ${OF}?(?:${KIND}|${MADE})(?:e?s|d)?(?: ${OF}${KIND})?)${END}|${START}${anyOf(
    "issued(?:_on)? (?:ausgestellt|erstellt|ausgefertigt)(?:_am)? (?:emise?|etablie?|editee?|fait)(?:_le)?",
  )}${END}`,
);

/** A title that carries a date, such as "Rechnung Nr. 17 vom". */
export const DATED_TITLE = pattern(
  String.raw`^${KIND}(?: (?:n[or°]|number|nummer)\.?:?)?(?: #?\S*\d\S*)? (?:vom|du|dated|of) $`,
);

/** Each caption of any date in a line, whether of birth, of payment or of the document. */
export const DATE_CAPTIONS = new RegExp(
  String.raw`(?<!\p{L})${anyOf(String.raw`date_${OF}\p{L}+ (?:${KIND}|${MADE}|due|birth|order|delivery)_date
    \p{L}*datum \p{L}*termin (?!${WEEKDAY})\p{L}{4,}tag \p{L}*date dated d\.?o\.?b born geb(?:oren)? nee?(?:\(e\))?_(?:le|a)
    naissance due deadline expir\p{L}+ until fallig\p{L}* \p{L}*frist zahlungsziel echeance vom bis`)}(?!\p{L})`,
  "giu",
);

/** The full stop of a short abbreviation, such as "geb.", ends no sentence. */
export const SENTENCE_END = /(?:[!?]|\p{L}{4}\.| \p{L}+ \p{L}+ \p{L}+\.)$/u;

/** The end of a line that the next line completes. */
export const LEADS_ON = /(?::|(?<![\p{L}'’])(?:on|by|from|since|of|am|ab|seit|zum|den|le|du|au))$/u;

/** The town of a dateline, after the caption of a neighbouring column if there is one. */
export const TOWN =
  /(?:^|\t| {2}|: |\d )(?<made>(?:Fait|FAIT|Signe|Etabli) [aA] |A |Signed (?:at|in) )?(?<town>\p{Lu}[\p{L}.'’/()-]*(?: [\p{L}.'’/()-]+){0,4}?)(?<comma>(?:, [A-Z]{2})? ?,)? ?$/u;

/** Two capitalised words are more often a person than a town, unless the first is one of these. */
export const PERSON = /^(?!(?:Bad|St|Sankt|Saint|New|San|Los|Las|La|Le|Les)\.? )\p{Lu}\S* (?:\S+ )*\p{Lu}[^\s()]*$/u;
export const TOWN_LINK = / (?:am|an|im|in|ob|bei|upon|on|sur|en|[aio]\.)/u;

/** A French participle that a date completes, as in "Payé le". A town's name can stand in the same place. */
export const PARTICIPLE = /(?:ee?|ue?)s?$|^(?:Remise?|Prise?|Admise?|Sortie?|Inscrite?|Souscrite?|Avant|Depuis|Pour)$/u;

export const PERSON_CAPTION = pattern(
  String.raw`^(?:(?:\p{L}*name|nom|prenom|patient(?:in|e)?|kind|child|enfant) ?:|patient(?:in|e)? )`,
);

export const EVENT = pattern(
  String.raw`(?<!\p{L})(?:accident|incident|appointment|event|admission|\p{L}*(?:unfall|vorfall|termin|ereignis)\p{L}*|rendez-vous|evenement)(?!\p{L})`,
);

/** The heading of a form's section, such as "Details of the journey". */
export const SECTION = pattern(
  String.raw`^(?!.*(?<!\p{L})${KIND})(?:.*(?:details|particulars)|angaben zu|renseignements|circonstances)`,
);

export const WHEN_OR_WHERE = pattern("^(?:time|uhrzeit|zeit|heure|location|place|venue|ort|lieu) ?:");

export const ITEM_COLUMN = pattern(
  String.raw`(?<!\p{L})${anyOf("description amount qty quantity balance beschreibung bezeichnung leistung betrag menge ziffer designation libelle montant")}(?!\p{L})`,
);

export const GREETING = pattern(
  String.raw`^(?:${anyOf("dear hello hi to_whom sehr_geehrte[rs]? liebe[rs]? hallo guten_(?:tag|morgen) bonjour chere?s?")}(?!\p{L})|(?:madame|monsieur|messieurs|maitre|docteur)(?:,? (?:madame|monsieur))?,$)`,
);

export const CLOSING = pattern(
  String.raw`^(?:yours|sincerely|(?:\p{L}+ )?regards|hochachtungsvoll|cordialement|(?:\p{L}+ ){1,2}gru(?:ss|ß))|salutations`,
);

export const SIGNATURE = pattern("^(?:signed|signature|unterschrift)");

/** The line after which another letter or mail is quoted. */
export const QUOTATION = pattern(
  String.raw`^>|^[-_= ]*${anyOf(
    "original_message (?:begin_)?forwarded_message ursprungliche_nachricht (?:anfang_der_)?weitergeleiteten?_nachricht message_(?:d['’]origine|transfere)",
  )}|(?<!\p{L})(?:wrote|schrieb(?:en)?|ecrit|reads?|quote|lautete?|zitat|wortlaut|zitieren?)(?!\p{L}).*:$`,
);

export const SENDER = pattern("^(?:from|von|de) ?:");
