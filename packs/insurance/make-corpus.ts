// The insurance pack's sample documents. Every person, firm and address in them is invented.
import { docxOf, mailOf, pdfOf, scanOf } from "../../specs/documents/support/documents.ts";

const claim = `Wrenfield Mutual
Notification of a claim

Claimant: Imogen Thackeray
Home address: 6 Saltings Close, Maldon CM9 5HT
Date of loss: 9 February 2025

What happened
While I was at work the hose of the dishwasher split, and water ran for about six hours. The oak floor of the kitchen has buckled and the plinths are swollen. My neighbour Colin Baptiste turned off the stopcock.

I claim GBP 5,940 for the floor and the units. The damage has been inspected: see report ADJ-2025-0214.`;

const medicalReport = `Estuary Fracture Clinic
40 Infirmary Walk
Colchester CO3 3NB

Discharge report, 21 February 2025

Patient: Rafael Quintero, born 3 June 1961

He was knocked off his bicycle on 18 February. X-rays showed a displaced fracture of the right collarbone, which we fixed with a plate the next morning. The wound is clean, and he should wear a sling for four weeks.

He went home today with his daughter, Lucia Quintero, who will change the dressings.

Dr Hannah Oyelaran, consultant surgeon`;

const scannedForm = `Motor claim form

Claimant: Bernard Achterberg
Date of accident: 2 March 2025
Place of accident: 118 Station Approach, Witham CM8 2BP

A van reversed into my parked car and crushed the tailgate.
I claim the cost of the repair.

Witness: Sunita Kapoor`;

const quoteRequest = `Dear Ms Lockyer,

My client Fergus Dunmore is buying a thatched cottage, and would like a quotation for buildings and contents cover from 1 May.

The property to be insured is 2 Glebe Cottages, Terling CM3 2PQ. It would cost about GBP 410,000 to rebuild.

Kind regards,
Nadia Brennan
Insurance broker, Blackwater Risk Partners`;

const acknowledgement = `Dear Ms Thackeray,

Thank you for your form, of which I attach a copy for your records. I also attach the bill that the drying firm has sent us. I shall write again next week.

Yours sincerely,
Peter Szabo
Claims handler, Wrenfield Mutual`;

const bill = `Tidewell Drying Services Ltd
Unit 7, Causeway Park
Maldon CM9 4LJ

Invoice 8841

Hire of two dehumidifiers for ten days: 380.00
Moisture readings, three visits: 135.00
VAT at 20%: 103.00
Total due within 14 days: GBP 618.00`;

const cancellation = `Gesine Harnack
Uferweg 31
24105 Kiel

Kiel, 5. März 2025

Kündigung meiner Hausratversicherung

Sehr geehrte Damen und Herren,

da ich im Sommer ins Ausland ziehe, kündige ich als Versicherungsnehmerin meinen Vertrag POL-2019-7730 zum 30. Juni 2025. Bitte bestätigen Sie mir das Vertragsende schriftlich.

Mit freundlichen Grüßen
Gesine Harnack`;

const adjusterReport = `Loss adjuster's report ADJ-2025-0214

Loss adjuster: Marcus Delacroix
Inspected on 14 February 2025

Cause
The inlet hose of the dishwasher had perished. The escape of water was sudden, and is covered under policy POL-2021-4406.

Amount
Eighteen square metres of flooring must be relaid. I assess the loss at GBP 5,200 after the excess, and recommend settlement at that sum.`;

const schedule = `Wrenfield Mutual
Policy schedule POL-2021-4406

Policyholder: Imogen Thackeray
Insured property: 6 Saltings Close, Maldon CM9 5HT
Period of insurance: 1 September 2024 to 31 August 2025

Buildings, sum insured: GBP 320,000
Excess: GBP 250
Annual premium: GBP 412

Solar panels are included, as agreed in letter COR-2023-0561.`;

const letter = `Our reference: COR-2023-0561

Dear Ms Thackeray,

Thank you for telling us about the solar panels on your roof. We have noted them on policy POL-2021-4406, and you need do nothing more.

Yours sincerely,
Judith Lockyer
Underwriter, Wrenfield Mutual
`;

const oldComplaint = `Our reference: COR-2020-0133

I have waited eleven weeks for an answer about my stolen canoe, and nobody returns my calls.
`;

/** The files of corpus/, by path. */
export async function makeCorpus(): Promise<Record<string, Buffer>> {
  const claimPdf = await pdfOf([claim]);
  return {
    "inbox/claims/kitchen-flood.pdf": claimPdf,
    "inbox/claims/kitchen-flood (2).pdf": claimPdf,
    "inbox/claims/motor-form.png": scanOf(scannedForm),
    "inbox/medical/discharge-report.docx": docxOf(medicalReport),
    "inbox/letters/kuendigung.pdf": await pdfOf([cancellation]),
    "inbox/mail/thatched-cottage.eml": mailOf({
      from: "Nadia Brennan <nadia@blackwater.example>",
      to: "Judith Lockyer <judith@wrenfield.example>",
      date: "Tue, 04 Mar 2025 11:20:00 +0000",
      subject: "Quotation for a thatched cottage",
      text: quoteRequest,
    }),
    "inbox/mail/your-form.eml": mailOf({
      from: "Peter Szabo <peter@wrenfield.example>",
      to: "Imogen Thackeray <imogen@post.example>",
      date: "Thu, 27 Feb 2025 15:45:00 +0000",
      subject: "We have your form",
      text: acknowledgement,
      attachments: [
        { name: "your-form.pdf", bytes: claimPdf },
        { name: "drying-bill.pdf", bytes: await pdfOf([bill]) },
      ],
    }),
    "archive/ADJ-2025-0214.docx": docxOf(adjusterReport),
    "archive/POL-2021-4406.pdf": await pdfOf([schedule]),
    "archive/COR-2023-0561.txt": Buffer.from(letter),
    "archive/COR-2020-0133.txt": Buffer.from(oldComplaint),
  };
}
