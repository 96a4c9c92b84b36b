// Reads what an electronic invoice states about itself. ZUGFeRD and Factur-X use the syntax CII, and XRechnung also
// uses UBL.
import { DomUtils, parseDocument } from "htmlparser2";
import { amountValue } from "../../../../domain/documents/fields/amounts.ts";
import { datesIn } from "../../../../domain/documents/fields/dates.ts";
import { type StatedFacts, VALUE_LENGTH_MAX } from "../../../../domain/documents/fields/field.ts";
import { ibansIn } from "../../../../domain/documents/fields/identifiers.ts";
import { isStorableText } from "../../../../domain/kernel/json.ts";

type Parent = ReturnType<typeof parseDocument> | ReturnType<typeof DomUtils.findAll>[number];

/** Each `*` in ZUGFeRD's paths stands for words that differ between its versions 1 and 2. */
const CII = "CrossIndustry*";
const HEADER = `${CII}/*ExchangedDocument`;
const TRADE = `${CII}/*SupplyChainTradeTransaction`;
const SETTLEMENT = `${TRADE}/Applicable*TradeSettlement`;
const UBL = "(?:Invoice|CreditNote)";

const PATHS = {
  number: [`${HEADER}/ID`, `${UBL}/ID`],
  date: [`${HEADER}/IssueDateTime/DateTimeString`, `${UBL}/IssueDate`],
  issuer: [
    `${TRADE}/Applicable*TradeAgreement/SellerTradeParty/Name`,
    `${UBL}/AccountingSupplierParty/Party/PartyLegalEntity/RegistrationName`,
    `${UBL}/AccountingSupplierParty/Party/PartyName/Name`,
  ],
  total: [`${SETTLEMENT}/*MonetarySummation/GrandTotalAmount`, `${UBL}/LegalMonetaryTotal/TaxInclusiveAmount`],
  currency: [`${SETTLEMENT}/InvoiceCurrencyCode`, `${UBL}/DocumentCurrencyCode`],
  iban: [
    `${SETTLEMENT}/SpecifiedTradeSettlementPaymentMeans/PayeePartyCreditorFinancialAccount/IBANID`,
    `${UBL}/PaymentMeans/PayeeFinancialAccount/ID`,
  ],
};

function elementsAt(root: Parent, path: string): Parent[] {
  return path.split("/").reduce<Parent[]>(
    (parents, step) => {
      const name = new RegExp(`(?:^|:)${step.replace("*", "\\w*")}$`);
      return parents.flatMap(({ children }) => DomUtils.getElementsByTagName((tag) => name.test(tag), children, false));
    },
    [root],
  );
}

/** Returns undefined for other XML. A value that is not valid is left out, so that the page's own is used. */
export function statedIn(xml: string): StatedFacts | undefined {
  const root = parseDocument(xml, { xmlMode: true });
  const read = (paths: readonly string[]) =>
    paths
      .flatMap((path) => elementsAt(root, path))
      .map((element) => DomUtils.textContent(element).replace(/\s+/g, " ").trim().normalize())
      .find((text) => text && text.length <= VALUE_LENGTH_MAX && isStorableText(text)) ?? "";
  const [number, issuer] = [read(PATHS.number), read(PATHS.issuer)];
  const day = read(PATHS.date).replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");
  const [date] = datesIn(day, { isMonthFirst: false, certainty: 1 });
  const [iban] = ibansIn(read(PATHS.iban));
  const [total] = /^-?\d{1,15}(?:\.\d+)?$/.exec(read(PATHS.total)) ?? [];
  const [currency] = /^[A-Z]{3}$/.exec(read(PATHS.currency)) ?? [];
  const stated: StatedFacts = {
    ...(number && { "invoice-number": { value: number } }),
    ...(issuer && { issuer: { value: issuer } }),
    ...(date && { "issue-date": { value: date.value } }),
    ...(total && { total: { value: amountValue(total, currency), ...(currency && { currency }) } }),
    ...(iban && { "payee-account": { value: iban.value } }),
  };
  return Object.keys(stated).length > 0 ? stated : undefined;
}
