// Invented, model-labelled documents. `fields` lists every value that the insurance pack must find, and no other.

type Sample = { title: string; text: string; isScanned?: boolean; fields: Record<string, string> };

export const BILLS: Sample[] = [
  {
    title: "a British garage's invoice, with a deposit",
    text: `Pennick & Rowe Motor Repairs Ltd
Unit 4, Tannery Lane, Ludlow SY8 1DT
Tel 01584 555 019 · www.pennickrowe.co.uk

INVOICE
Bill to:
Harbourside Couriers Ltd
9 Quay Street, Bristol BS1 4DB

Invoice No:\tPR-20418
Invoice date:\t04/03/2027
Due date:\t03/04/2027
Your order no:\t88213

Description\tQty\tUnit price\tTotal
Front bumper\t1\t£310.00\t£310.00
Labour\t3\t£55.00\t£165.00
Subtotal\t£475.00
VAT 20%\t£95.00
Total\t£570.00
Less deposit paid\t£200.00
Amount due\t£370.00

Barclays Bank plc, IBAN GB29 NWBK 6016 1331 9268 19`,
    fields: {
      issuer: "Pennick & Rowe Motor Repairs Ltd",
      number: "PR-20418",
      date: "2027-03-04",
      total: "570.00 GBP",
      iban: "GB29NWBK60161331926819",
    },
  },
  {
    title: "an American invoice, with captions above their values",
    text: `Cedar Ridge Roofing, Inc.
4410 Alder Avenue
Tacoma, WA 98402

Bill To\tShip To
Lakeview Dental LLC\tLakeview Dental LLC

Invoice #\tDate\tTerms\tDue Date
10492\t02/06/2027\tNet 30\t03/08/2027

Shingles, 14 bundles\t$1,190.00
Tear-off and disposal\t$860.00
Subtotal\t$2,050.00
Sales tax (10.3%)\t$211.15
Balance Due\t$2,261.15`,
    fields: { issuer: "Cedar Ridge Roofing, Inc.", number: "10492", date: "2027-02-06", total: "2261.15 USD" },
  },
  {
    title: "a German invoice whose address window comes first, with a cash discount",
    text: `Elektro Wendland GmbH & Co. KG · Am Deich 7 · 26122 Oldenburg
Hausverwaltung Brandes GmbH
Frau Ilka Brandes
Parkallee 31
28209 Bremen

Kundennummer: 40117
Lieferdatum: 11.01.2027
Oldenburg, den 18. Januar 2027

Rechnung Nr. 2027/0088
Pos\tLeistung\tMenge\tEinzelpreis\tGesamt
1\tUnterverteilung erneuert\t1\t1.240,00\t1.240,00
2\tAnfahrt\t2\t35,00\t70,00
Summe netto\t1.310,00 €
zzgl. 19 % MwSt.\t248,90 €
Gesamtbetrag\t1.558,90 €
Bei Zahlung bis 28.01.2027 gewähren wir 2 % Skonto (31,18 €).

Elektro Wendland GmbH & Co. KG\tLandessparkasse zu Oldenburg
Amtsgericht Oldenburg HRA 2210\tIBAN: DE89 3704 0044 0532 0130 00 BIC: COBADEFFXXX`,
    fields: {
      issuer: "Elektro Wendland GmbH & Co. KG",
      number: "2027/0088",
      date: "2027-01-18",
      total: "1558.90 EUR",
      iban: "DE89370400440532013000",
    },
  },
  {
    title: "a French invoice that names the buyer first",
    text: `FACTURE N° F-2027-00412 du 1er février 2027
Client :
Boulangerie Morel SARL
3 rue des Tanneurs, 21000 Dijon

Émetteur :
Vitrerie Aubanel SAS
18 avenue Foch, 21200 Beaune
SIRET 512 345 678 00019

Date d'échéance : 03/03/2027
Double vitrage\t2\t640,00\t1 280,00
Total HT\t1 280,00 €
TVA 20 %\t256,00 €
Total TTC\t1 536,00 €
Acompte versé\t500,00 €
Net à payer\t1 036,00 €
IBAN : FR14 2004 1010 0505 0001 3M02 606`,
    fields: {
      issuer: "Vitrerie Aubanel SAS",
      number: "F-2027-00412",
      date: "2027-02-01",
      total: "1536.00 EUR",
      iban: "FR1420041010050500013M02606",
    },
  },
  {
    title: "a Swiss bill, rounded to five centimes",
    text: `Sanitär Imhof AG
Bahnhofplatz 2
6460 Altdorf

Rechnungsnummer 55 120 7
Datum 9.4.27
Zwischensumme\t2'318.40
MWST 8.1%\t187.79
Total\t2'506.19
Rundung\t0.01
Total CHF\t2'506.20
Konto CH93 0076 2011 6238 5295 7`,
    fields: {
      issuer: "Sanitär Imhof AG",
      number: "55 120 7",
      date: "2027-04-09",
      total: "2506.20 CHF",
      iban: "CH9300762011623852957",
    },
  },
  {
    title: "an Indian invoice, in lakhs",
    text: `TAX INVOICE
Varuna Pumps Pvt. Ltd.
Plot 12, MIDC Bhosari, Pune 411026
Invoice No. VP/26-27/0931   Dated 07-Aug-2026
Buyer
Kaveri Textiles Limited
Taxable value\t1,05,000.00
CGST 9%\t9,450.00
SGST 9%\t9,450.00
Grand Total\t₹ 1,23,900.00`,
    fields: { issuer: "Varuna Pumps Pvt. Ltd.", number: "VP/26-27/0931", date: "2026-08-07", total: "123900.00 INR" },
  },
  {
    title: "a credit note that cites its invoice",
    text: `Nordlicht Büromöbel GmbH, Werftstraße 5, 24143 Kiel
Gutschrift Nr. GS-114 vom 02.06.2027
zur Rechnung Nr. RE-9920 vom 12.05.2027
Nettobetrag\t-200,00 EUR
Umsatzsteuer 19 %\t-38,00 EUR
Bruttobetrag\t-238,00 EUR`,
    fields: { issuer: "Nordlicht Büromöbel GmbH", number: "GS-114", date: "2027-06-02", total: "-238.00 EUR" },
  },
  {
    title: "a final invoice that deducts an earlier one",
    text: `Bau Kern GmbH
Schlussrechnung Nr. S-9 vom 01.03.2027
Gesamtsumme netto\t10.000,00
Umsatzsteuer 19%\t1.900,00
Gesamtsumme brutto\t11.900,00
abzgl. Abschlagsrechnung Nr. A-1 vom 01.02.2027\t-5.950,00
Noch zu zahlen\t5.950,00 €`,
    fields: { issuer: "Bau Kern GmbH", number: "S-9", date: "2027-03-01", total: "11900.00 EUR" },
  },
  {
    title: "a scan whose captions were read before their values, with its sums in a row",
    isScanned: true,
    text: `Kundennummer:
Rechnungsnummer:
99812
4711-A
Netto\tMwSt. 19%\tBrutto
100,00 €\t19,00 €\t119,00 €`,
    fields: { number: "4711-A", total: "119.00 EUR" },
  },
  {
    title: "a receipt with a discount between two totals",
    text: "Total\t£50.00\nLess discount\t£5.00\nTotal\t£45.00",
    fields: { total: "45.00 GBP" },
  },
  {
    title: "a bill in yen",
    text: `Hoshino Optics Co., Ltd.
2-8-1 Minami, Nagoya 460-0008
Receipt No. 004471
Date: 2027年5月12日
Subtotal\t18,000
Tax 10%\t1,800
Total\tJPY 19,800`,
    fields: { issuer: "Hoshino Optics Co., Ltd.", number: "004471", date: "2027-05-12", total: "19800 JPY" },
  },
  {
    title: "a German till receipt",
    isScanned: true,
    text: `Getränke Oase
Lindenstr. 14
04109 Leipzig
EUR
Mineralwasser 6,49 A
Pfand 3,30 A
SUMME EUR 9,79
Geg. BAR EUR 20,00
Rückgeld BAR EUR 10,21
Steuer % Netto Steuer Brutto
A= 19,0% 8,23 1,56 9,79
14.07.2027 17:42 Bon-Nr.:3318`,
    fields: { issuer: "Getränke Oase", number: "3318", date: "2027-07-14", total: "9.79 EUR" },
  },
  {
    title: "an Australian till receipt whose total is misspelt by OCR",
    isScanned: true,
    text: `Welcome to
WATTLE GROVE HARDWARE PTY LTD
ABN 51 824 753 556
12 Station Road, Lismore NSW 2480
05/11/26 09:14 Operator: Kim
Deck screws 18.47
Sandpaper 6.95
Tota1 (2 items) $25.42
Rounding -0.02
T0TAL $25. 40
Cash $50.00
Change $24.60
Total includes GST of $2.31
Returns accepted until 05/12/26`,
    fields: { issuer: "WATTLE GROVE HARDWARE PTY LTD", date: "2026-11-05", total: "25.40 AUD" },
  },
  {
    title: "a restaurant's bill whose total has lost its caption",
    isScanned: true,
    text: `THE COPPER KETTLE
88 Princes Street
Edinburgh EH2 2ER
Table 6 Covers 2
Sat 20 Mar 2027 13:05
2 Soup 11.00
1 Pot of tea 3.40
~~ £14.40
CASH £20.00
CHANGE £5.60`,
    fields: { issuer: "THE COPPER KETTLE", date: "2027-03-20", total: "14.40 GBP" },
  },
  {
    title: "a Singaporean bill with a service charge and a summary of its tax",
    isScanned: true,
    text: `Lotus Pier Dining Pte Ltd
7 Temasek Walk, Singapore 038987
Bill No: A0-77215 Date: 03/09/2026 20:11
Total Qty 4
Total 80.00
Service charge 10% 8.00
GST 9% 7.92
Nett Total 95.92
VISA 95.92
GST Summary Amount Tax
Total 88.00 7.92`,
    fields: { issuer: "Lotus Pier Dining Pte Ltd", number: "A0-77215", date: "2026-09-03", total: "95.92" },
  },
  {
    title: "a practice's fee note, addressed to a company",
    text: `Marlow Physiotherapy
2 Weir Walk
Henley RG9 2AA

Ashdown Mutual plc
No. 2027-118
12 May 2027
Six sessions\t270.00
To pay\t£270.00`,
    fields: { issuer: "Marlow Physiotherapy", number: "2027-118", date: "2027-05-12", total: "270.00 GBP" },
  },
];

export const LETTERS: Sample[] = [
  {
    title: "a claim by mail, above a quoted one",
    text: `From: Ines Calder <ines@example.org>
Date: Tue, 9 Mar 2027 08:12:00 +0000
Subject: Burst pipe, policy HH 4471 2093

The leak happened during the night of 6 March 2027. My claim number is CL-27-00318.
The amount claimed is £4,180, less the excess of £250.

From: Claims desk
Date: 8 March 2027
Please quote your policy number in all letters, or call 0345 555 0100.`,
    fields: {
      date: "2027-03-09",
      "policy-number": "HH 4471 2093",
      "claim-number": "CL-27-00318",
      "date-of-loss": "2027-03-06",
      "amount-claimed": "4180.00 GBP",
    },
  },
  {
    title: "a German claim with a block of references",
    text: `Jonas Rehm
Talweg 3
79098 Freiburg

Freiburg, 22.02.2027

Versicherungsschein-Nr.\tSchaden-Nr.\tSchadentag
KH-55.201.774\t27/118204-K\t17.02.2027

Sehr geehrte Damen und Herren,
die Schadenhöhe beträgt 2.350,- €. Bitte überweisen Sie auf DE89370400440532013000.`,
    fields: {
      date: "2027-02-22",
      "policy-number": "KH-55.201.774",
      "claim-number": "27/118204-K",
      "date-of-loss": "2027-02-17",
      "amount-claimed": "2350.00 EUR",
      iban: "DE89370400440532013000",
    },
  },
  {
    title: "a French claim in prose",
    text: `Lyon, le 5 août 2027
Objet : sinistre n° 2027-88412, contrat n°AB1234567
Madame, Monsieur,
Le dégât des eaux est survenu le 31 juillet 2027 dans ma cuisine.`,
    fields: {
      date: "2027-08-05",
      "policy-number": "AB1234567",
      "claim-number": "2027-88412",
      "date-of-loss": "2027-07-31",
    },
  },
  {
    title: "a laboratory's report, with a birthday and totals that are no money",
    text: `Patient: Oda Lindqvist
Date of birth: 14.06.1961
Cholesterol, total\t5.20 mmol/l
Bilirubin total\t0.80
Total\t7.10`,
    fields: {},
  },
  {
    title: "prose that mentions dates, a policy and a mistyped IBAN",
    text: `The bridge was opened on 4 May 1932 by the mayor, whose policy 3 years earlier had been to keep the ferry.
Donations are welcome at DE89 3704 0044 0532 0130 01.`,
    fields: {},
  },
  {
    title: "a form with two different numbers under one caption",
    text: "Policy number: 7710-22\nPolicy number: 7710-23",
    fields: {},
  },
];

/** The parts of a Factur-X invoice that Heddle reads, beside others with the same element names. */
export const ciiOf = (): string => `<?xml version="1.0" encoding="UTF-8"?>
<rsm:CrossIndustryInvoice xmlns:rsm="urn:rsm" xmlns:ram="urn:ram" xmlns:udt="urn:udt">
  <rsm:ExchangedDocumentContext><ram:ID>urn:cen.eu:en16931:2017</ram:ID></rsm:ExchangedDocumentContext>
  <rsm:ExchangedDocument>
    <ram:ID>E-77</ram:ID>
    <ram:IssueDateTime><udt:DateTimeString format="102">20270406</udt:DateTimeString></ram:IssueDateTime>
  </rsm:ExchangedDocument>
  <rsm:SupplyChainTradeTransaction>
    <ram:ApplicableHeaderTradeAgreement>
      <ram:BuyerTradeParty><ram:Name>Hotel Seeblick KG</ram:Name></ram:BuyerTradeParty>
      <ram:SellerTradeParty><ram:Name>Glas &amp; Rahmen GmbH</ram:Name></ram:SellerTradeParty>
    </ram:ApplicableHeaderTradeAgreement>
    <ram:ApplicableHeaderTradeSettlement>
      <ram:InvoiceCurrencyCode>EUR</ram:InvoiceCurrencyCode>
      <ram:SpecifiedTradeSettlementPaymentMeans>
        <ram:PayeePartyCreditorFinancialAccount>
          <ram:IBANID>DE89 3704 0044 0532 0130 00</ram:IBANID>
        </ram:PayeePartyCreditorFinancialAccount>
      </ram:SpecifiedTradeSettlementPaymentMeans>
      <ram:SpecifiedTradeSettlementHeaderMonetarySummation>
        <ram:GrandTotalAmount>119.0</ram:GrandTotalAmount><ram:DuePayableAmount>19.00</ram:DuePayableAmount>
      </ram:SpecifiedTradeSettlementHeaderMonetarySummation>
    </ram:ApplicableHeaderTradeSettlement>
  </rsm:SupplyChainTradeTransaction>
</rsm:CrossIndustryInvoice>`;
