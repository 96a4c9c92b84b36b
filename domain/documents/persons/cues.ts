// The words, in English, German and French, that tell whose a value is.

/** Matches any of these whole words. They are separated by spaces, and `_` stands for a space within one. */
export const anyOf = (words: string): RegExp =>
  new RegExp(`(?<!\\p{L})(?:${words.trim().split(/\s+/).join("|").replaceAll("_", "\\s")})(?!\\p{L})`, "iu");

export const BIRTH =
  anyOf(`born d\\.?o\\.?b birth birthdate birthday geb\\.?-?_?dat(?:um)? geb geboren geburtsdatum geburtstag
  né\\(e\\) née? naissance ddn`);

/** What lies between a name and a date of birth that has no word for it, as in a list of insured persons. */
export const BEFORE_BARE_BIRTHDAY = /^(?:,? \(|, (?:b\. )?| *[\t;|] *| {2,})(?:[MFW][\t;| ]+)?$/;

/** A relative, or a pet, who may be the one that a value belongs to. */
export const KIN = anyOf(`wife husband spouse partner daughters? child children baby twins? mother father brother sister
  (?:my|our|his|her|their|your|s|a)_sons? grand(?:son|daughter|mother|father) dog cat horse
  ehe(?:frau|mann|gatten?|gattin) (?:meine|seine|ihre)r?_frau (?:mein|ihr)(?:e[mns])?_mann(?:es)? tochter sohn(?:es)?
  kind(?:e[rs])? mutter vaters? bruders? schwester hund katze
  épouse époux mari conjointe? fille fils enfants? mère père frère sœur chien chat`);

/** A relation that describes the person just named, as in "Tom Lee (father)" or "Relationship: mother". */
export const OWN_RELATION = new RegExp(`^ ?\\(${KIN.source}\\)|(?<=\\n)[^:\\n]{1,30}: *${KIN.source} *\\n`, "giu");

/** The caption of a form's field in which the surname comes first. */
export const SURNAME_FIRST =
  /(?:nom(?:,| et|\/)? ?prénoms?|name(?:,| und|\/)? ?vornamen?|(?:sur|last )name(?:,| and|\/)? ?(?:first |fore)names?)[\s:]+$/iu;

/** A letter about a mix-up names two people alike, and gives the details of both. */
export const MIX_UP = anyOf(`namesakes? same_name share_a_name mix(?:ed)?[-\\s]?up no_relation (?:is|s|was)_not_me
  (?:another|different|wrong)_(?:person|customer|mrs?|ms) meant_for_(?:another|someone)
  namensvetter\\p{L}* namensgleich\\p{L}* (?:gleiche|selbe)[nm]_namens? gleichnamig\\p{L}* verwechs\\p{L}+ bin_(?:nicht_ich|ich_nicht)
  homonym\\p{L}+ même_(?:pré)?nom confondue?s? n['’]est_pas_moi`);

/** What may stand between a name and that person's details. */
export const CONNECTING = new RegExp(
  `${BIRTH.source}|${
    anyOf(`of on at in the and or who is was date aged? years old lives living resides residing resident home postal
    current new address e-?mail mail mailto tel telephone phone mobile mob direct line contact number no can be reached
    am und oder der die ist jahre wohnt wohnhaft whft wh anschrift adresse wohnanschrift wohnort straße ort plz
    telefon mobil handy durchwahl erreichbar unter nr privat
    le à au de et ou qui est ans demeurant demeure domiciliée? domicile habite résidant courriel mél tél téléphone
    portable joignable postale given [temp] dd mm yyyy jr sr jun sen junior senior`).source
  }`,
  "giu",
);

/** These alone put a person at an address for a moment, as at a clinic or an accident. */
export const MERELY_AT = /^\s+(?:at|in|on|am|à|au)\s+(?:(?:the|der|le)\s+)?$/iu;

const DETAIL =
  "(?:_\\p{L}+){0,2}?_(?:e-?mail|address|date_of_birth|birthday|home|phone|mobile|telephone|\\p{L}*(?:adresse|anschrift)|geburtsdatum|(?:telefon|handy)nummer|date_de_naissance|domicile|courriel|portable|téléphone)";

export const OF_WRITER = anyOf(`(?:my|our_new|meine?|unsere_neue|mon|ma|notre_nouvelle)${DETAIL}
  (?:i|we)(?:_\\p{L}+)?_(?:live|moved|born) (?:reach|call|ring|contact|e-?mail|to)_me(?:_\\p{L}+){0,3}?_(?:at|on)
  ich_(?:wohne|bin_am|wurde_am) wohne_ich wir_wohnen erreichen(?:_sie)?_mich j['’]habite nous_habitons je_suis_née? me_joindre`);

export const OF_ADDRESSEE = anyOf(`(?:your|ihre?|votre)${DETAIL}`);

export const OF_SUBJECT = anyOf(`(?:his|her|seine?|sa|son)${DETAIL}
  s?he(?:_\\p{L}+)?_(?:lives|born) (?:er|sie)_(?:wohnt|ist_am|wurde_am) (?:il|elle)_(?:habite|demeure|est_née?)`);

export const GREETING = anyOf("dear hello hi geehrter? lieber? hallo guten_tag bonjour chère cher");

export const CLOSING = anyOf(`regards sincerely faithfully yours thanks thank_you best cheers signed
  grü(?:ß|ss)en? gruß mfg hochachtungsvoll gez cordialement salutations sentiments bien_à_vous confraternellement`);

export const FROM = /^[>\s]*(?:from|von|de) ?: *"?$/iu;

const justBefore = (words: string): RegExp => new RegExp(`${anyOf(words).source} ?[,:]? $`, "iu");

export const AFTER_KIN = new RegExp(`${KIN.source},? $`, "iu");

/** The titles of a name, the nouns just before it, and the words just after it, that tell a woman from a man. */
export const FEMALE = {
  title: anyOf("mrs ms miss frau fr mme mlle madame mademoiselle"),
  noun: justBefore(`wife daughter mother sister ehefrau tochter mutter schwester \\p{L}+(?:erin|entin|antin) kundin zeugin
    épouse fille mère sœur assurée patiente`),
  born: /^,? \(?née\s/u,
};
export const MALE: typeof FEMALE = {
  title: anyOf("mr master herrn? hrn? monsieur"),
  noun: justBefore("husband son father brother ehemann sohn vater bruder époux mari fils père frère"),
  born: /^,? \(?né\s/u,
};
