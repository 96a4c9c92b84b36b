import { ownDayOf } from "../../../domain/documents/document/dates.ts";

const DAY = "2023-10-16";

test.each([
  ["From: Ada\nDate: Tue, 5 Mar 2024 23:30:00 -0800\n\nSince 1 May 2020", "2024-03-05"],
  ["Date: 2023-11-02T08:00:00Z", "2023-11-02"],
  ["Bäckerei Lenz\nKöln, den 3. März 2022\n", "2022-03-03"],
  ["Lyon, le 1er août 2021", "2021-08-01"],
  ["Datum: 07.06.2019", "2019-06-07"],
  ["July 4th, 2020\nDear all", "2020-07-04"],
  ["Date of birth: 1 May 1980\nWe met on 2 May 2020\nDate: 31.02.2020\n03/04/2020", undefined],
])("the date stated in %j is %s", (opening, day) => expect(ownDayOf(opening)).toBe(day));

test.each([
  "Monday, 16 October 2023",
  "the 16th of October, 2023",
  "Oct. 16, 2023",
  "16-Oct-2023",
  "Date 10/16/2023",
  "**Date:** 16/10/23",
  "Our ref: KL/88 Date: 16 Oct 2023",
  "Our ref: KL\tDate:\t16 Oct 2023",
  "Dated this 16th October 2023",
  "Sent: Monday, October 16, 2023 9:14 AM",
  "Date of issue: 16 October 2023",
  "Issued on 16 October 2023",
  "Invoice Date\n\n16 October 2023",
  "Milton Keynes, 16 October 2023",
  "Portland, OR, October 16, 2023",
  "Frankfurt am Main, 16.10.2023",
  "Halle (Saale), 16. 10. 2023",
  "Bad Tölz, 16.10.23",
  "Ulm, Montag, den 16.Oktober 2023",
  "Wien, am 16. Oktober 2023",
  "Ulm den 16.10.2023",
  "Ulm, d. 16.10.2023 / kr",
  "89073 Ulm, 16.10.2023",
  "Herrn Udo Pohl\tUlm, 16.10.2023",
  "Ort, Datum: Ulm, 16.10.2023",
  "Ulm, 16.10.2023\nOrt, Datum",
  "Belegdatum 16.10.2023",
  "Rechnungs-/Lieferdatum: 16.10.2023",
  "Ausgestellt am 16.10.2023",
  "Rechnung Nr. 88 vom 16.10.2023",
  "Fait à Aix-en-Provence le 16 octobre 2023",
  "À Nantes, le lundi 16 octobre 2023.",
  "Paris le 16/10/2023",
  "Le 16 oct. 2023",
  "Date d’émission : 16/10/2023",
  "Date de la facture : 16 octobre 2023",
  "Émise le 16/10/2023",
])("%j is a dateline", (opening) => expect(ownDayOf(opening)).toBe(DAY));

const OTHER_DATES = [
  "Date of birth\n2 June 2019",
  "D.O.B.\n\n02.06.2019",
  "Born:\nJune 2, 2019",
  "Patient: Ann Lee\n2 June 2019",
  "Ann Lee, 02.06.2019",
  "Ann Lee\n02.06.1958",
  "Lee, Ann, 02.06.2019",
  "Name: Lee, 02.06.2019",
  "geb. am\n02.06.2019",
  "Geburtsort und -datum\nUlm, 02.06.2019",
  "02.06.2019\n(Geburtsdatum)",
  "Née le 2 juin 2019",
  "Né à Lyon, le 2 juin 2019",
  "Date de naissance :\n2 juin 2019",
  "Date of loss\n2 June 2023",
  "Schadentag\n02.06.2023",
  "Date du sinistre\n2 juin 2023",
  "Details of the damage\nDate: 2 June 2023",
  "Unfall\nOrt: Ulm\nDatum: 02.06.2023",
  "Due date: 30 November 2023",
  "Payment Due Date\n30 November 2023",
  "Please pay by\n30 November 2023",
  "Zahlbar bis\n30.11.2023",
  "Fällig am:\n\n30.11.2023",
  "Échéance\n30/11/2023",
  "Payé le 30/09/2023",
  "Ihr Schreiben vom\n02.06.2023",
  "Your letter dated 2 June 2023",
  "Date of your letter: 2 June 2023",
  "Datum\tLeistung\tBetrag\n02.06.2023\tBeratung\t20,00",
  "Release\n1.2.10",
];

test.each(OTHER_DATES)("%j does not date a document, whether or not that has a date of its own", (other) => {
  const datelines = ["16 October 2023", "Ulm, 16.10.2023", "Lyon, le 16 octobre 2023", "Rechnungsdatum: 16.10.2023"];
  const openings = datelines.flatMap((own) => [`${other}\n\n${own}`, `${own}\n\n${other}`]);
  expect([other, ...openings].map(ownDayOf)).toEqual([undefined, ...openings.map(() => DAY)]);
});

test.each([
  ["Ihr Zeichen Ihre Nachricht vom Unser Zeichen Datum\nab 02.06.2023 kr 16.10.2023", DAY],
  ["Ihr Zeichen Ihre Nachricht vom Unser Zeichen Datum\nkr 16.10.2023", DAY],
  ["Due date\tNumber\tInvoice date\n30 Nov 2023\t88\t16 Oct 2023", DAY],
  ["Due date Invoice date\n30 Nov 2023 16 Oct 2023", DAY],
  ["Number\nInvoice date\nDue date\n88\n16 Oct 2023\n30 Nov 2023", DAY],
  ["Geburtsdatum\nDatum\n02.06.2019\n16.10.2023", DAY],
  ["Ann Lee\n\n02.06.1958\n\nUlm, 16.10.2023", DAY],
  ["16 October 2023\n\nReminder\nInvoice date: 2 June 2023", DAY],
  ["Rechnungsdatum: 02.06.2023\nUlm, den 16.10.2023\nMahnung", DAY],
  ["Dear Ann,\nWe meet again.\nDate: 30 November 2023\nTime: 10:00\n\nRegards\nBen", undefined],
  ["Madame, Monsieur,\nJe résilie mon bail.\n\nFait à Lyon, le 16 octobre 2023", DAY],
  ["Guten Tag,\nich kündige.\n\nMit freundlichen Grüßen\nUdo Pohl\nUlm, 16.10.2023", DAY],
  ["Dear Ann,\nSee below.\nRegards\n\nFrom: Ben\nDate: 2 June 2023", undefined],
  ["Zur Kenntnis.\n\n-----Ursprüngliche Nachricht-----\nDatum: 02.06.2023", undefined],
  ["16.10.2023\n\nSie schrieben uns damals:\n\nUlm, den 2. Juni 2023", DAY],
])("the layout of %j gives the date %s", (opening, day) => expect(ownDayOf(opening)).toBe(day));

test.each([
  ["Date: 03/04/2023", undefined],
  ["Date: 03/04/2023\n\n1 May 2023", undefined],
  ["Date: 03/04/2023\nDue: 17/04/2023", "2023-04-03"],
  ["Date: 03/04/2023\nDue: 03/18/2023", "2023-03-04"],
  ["Date: 03/04/2023\nTotal £20", "2023-04-03"],
  ["Lyon, le 03/04/2023", "2023-04-03"],
])("the order of day and month in %j gives %s", (opening, day) => expect(ownDayOf(opening)).toBe(day));

test("a year that the end of the first part cuts short is not read", () => {
  expect(ownDayOf("\nDatum: 16.10.20".padStart(1_000, "x"))).toBeUndefined();
});
