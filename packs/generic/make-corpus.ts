// The generic pack's sample documents. Every person, firm and address in them is invented.
import { docxOf, mailOf, pdfOf, scanOf } from "../../specs/documents/support/documents.ts";

const invoice = `Larkspur Office Supplies Ltd
14 Tanner Street
Leeds LS2 7EH

Brightwater Design Studio
Attn: Priya Raman
82 Harbour Road
Bristol BS1 5TY

Invoice INV-2024-0317
Date: 4 March 2024

6 height-adjustable desks at 420.00: 2,520.00
6 task chairs at 185.00: 1,110.00
Delivery and assembly: 150.00
VAT at 20%: 756.00
Total due: GBP 4,536.00

Please pay within 30 days, quoting the invoice number.
Questions go to Martin Ellery in our accounts department.`;

const lease = [
  `Office lease: summary of terms

Landlord: Quayside Estates Ltd, 3 Merchant Square, Bristol BS1 4RW, represented by Helen Ashworth.
Tenant: Brightwater Design Studio, represented by Tomas Lindqvist.

Premises
The second floor of 82 Harbour Road, Bristol BS1 5TY, with four parking spaces.

Term and rent
The lease runs for five years from 1 April 2024. The rent is GBP 38,000 a year, paid quarterly in advance.`,
  `Ending the lease early
The tenant may end the lease after three years by giving six months' notice in writing.

Repairs
The landlord maintains the roof, the lift and the heating. The tenant keeps the interior in good order.

Signed in Bristol on 12 February 2024 by Helen Ashworth and Tomas Lindqvist.`,
];

const minutes = `Minutes of the studio meeting, 11 March 2024

Present: Tomas Lindqvist (chair), Priya Raman, Grace Adeyemi

Office move
We move to Harbour Road on the weekend of 6 April. Grace Adeyemi has booked Redwing Removals. The repairs listed in survey DOC-2024-0007 must be finished first.

Website
The launch slips to May, because the photographs are late. Priya Raman will tell the client.

The next meeting is on 25 March.`;

const application = `Daniel Whitcombe
27 Alder Grove
Bath BA2 3QP

8 March 2024

Dear Ms Adeyemi,

I am applying for the post of junior graphic designer at Brightwater Design Studio. For two years I have designed packaging and catalogues at Fennel Print Works, and I would like to work on brand identities.

I could start on 1 May, and would be glad to show you my portfolio.

Yours sincerely,
Daniel Whitcombe`;

const deliveryNote = `Redwing Removals
9 Foundry Lane
Bristol BS5 7UZ

Delivery note 5521

Delivered to Brightwater Design Studio on 20 March 2024:
forty packing crates and two rolls of bubble wrap.
One crate arrived with a broken lid and will be replaced.

Received by Grace Adeyemi`;

const offer = `Druckerei Sonnleitner GmbH
Lindenstraße 18
50674 Köln

Köln, 14. März 2024

Angebot für den Druck Ihres Katalogs

Sehr geehrter Herr Lindqvist,

vielen Dank für Ihre Anfrage. Wir drucken 2.000 Kataloge mit je 48 Seiten auf Recyclingpapier für 3.480,00 € zuzüglich Mehrwertsteuer. Die Lieferzeit beträgt zwölf Arbeitstage.

Mit freundlichen Grüßen
Katrin Vogelsang`;

const booking = `Bonjour Madame Raman,

Nous confirmons votre réservation de deux chambres du 15 au 17 mai, petit déjeuner compris.
La salle de réunion sera à votre disposition le jeudi dès 9 heures.

Cordialement,
Élodie Marchand
Hôtel des Tilleuls
21 rue des Remparts
69002 Lyon`;

const complaint = `Dear Mr Ellery,

Two of the six desks that you delivered last week do not rise: the motor hums and then stops.
Please repair or replace them before we move on 6 April. We will hold back payment until then.

Regards,
Priya Raman
Brightwater Design Studio`;

const checklist = `Checklist for the office move

- Grace Adeyemi collects the keys from Quayside Estates on 2 April.
- The internet line goes live on 3 April.
- Label every crate with its desk number from seating plan DOC-2024-0052.
- The plants travel in Tomas's car, not in the van.
`;

const serialNumbers = `Desk,Serial number,Fault
3,LK 70412,Does not rise
5,LK 70419,Does not rise
`;

const survey = `Condition survey DOC-2024-0007

Findings
We inspected the second floor at 82 Harbour Road, Bristol BS1 5TY on 22 January 2024. Two window frames on the river side are rotten. The wiring is as described in test report DOC-2023-0112.

Recommendation
Replace both frames before the tenant moves in.

Prepared by Owen Pritchard`;

const wiringTest = `Electrical test report DOC-2023-0112

All fourteen circuits passed the insulation test. The fuse board dates from 1998 and should be renewed within five years. The socket in the kitchen was mended after the fault reported in DOC-2023-0098.
`;

const faultNote = `Note DOC-2023-0098

The kitchen socket sparks when the kettle is switched on. Please do not use it.
Added later: it has been mended, see DOC-2023-0112.
`;

const summerParty = `Note DOC-2022-0040

The summer party is on 8 July. Bring a picnic blanket and a kite.
`;

/** The files of corpus/, by path. */
export async function makeCorpus(): Promise<Record<string, Buffer>> {
  const invoicePdf = await pdfOf([invoice]);
  const leasePdf = await pdfOf(lease);
  const priya = "Priya Raman <priya@brightwater.example>";
  const martin = "Martin Ellery <martin@larkspur.example>";
  return {
    "inbox/contracts/office-lease.pdf": leasePdf,
    "inbox/office/copy of lease.pdf": leasePdf,
    "inbox/finance/INV-2024-0317.pdf": invoicePdf,
    "inbox/finance/angebot-katalog.pdf": await pdfOf([offer]),
    "inbox/office/meeting-minutes.docx": docxOf(minutes),
    "inbox/office/job-application.docx": docxOf(application),
    "inbox/office/move-checklist.txt": Buffer.from(checklist),
    "inbox/scans/delivery-note.png": scanOf(deliveryNote),
    "inbox/mail/invoice.eml": mailOf({
      from: martin,
      to: priya,
      subject: "Your invoice for desks and chairs",
      text: "Dear Ms Raman,\n\nThank you for your order. Our invoice is attached.\n\nKind regards,\nMartin Ellery",
      attachments: [{ name: "invoice-desks.pdf", bytes: invoicePdf }],
    }),
    "inbox/mail/faulty-desks.eml": mailOf({
      from: priya,
      to: martin,
      date: "Mon, 18 Mar 2024 14:05:00 +0000",
      subject: "Two desks are faulty",
      text: complaint,
      attachments: [{ name: "serial-numbers.csv", bytes: Buffer.from(serialNumbers) }],
    }),
    "inbox/mail/reservation.eml": mailOf({
      from: "Élodie Marchand <elodie@tilleuls.example>",
      to: priya,
      date: "Thu, 21 Mar 2024 10:12:00 +0100",
      subject: "Votre réservation à Lyon",
      text: booking,
    }),
    "archive/DOC-2024-0007.pdf": await pdfOf([survey]),
    "archive/DOC-2023-0112.txt": Buffer.from(wiringTest),
    "archive/DOC-2023-0098.txt": Buffer.from(faultNote),
    "archive/DOC-2022-0040.txt": Buffer.from(summerParty),
  };
}
