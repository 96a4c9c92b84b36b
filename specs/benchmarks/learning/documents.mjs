// Invented documents for the insurance pack, written and labelled by a language model. `{role=Name}` marks a person.
// `*` stands for the person whose role is being tested, who gets a different name in each document.

/** Ten examples of the role that a partition adds. */
export const witness = {
  description: "Saw what happened, and is no party to it.",
  examples: [
    "Witness: {witness}",
    "The accident was witnessed by {witness}, who was walking past.",
    "{witness} saw it happen and left a phone number.",
    "A passer-by, {witness}, watched the whole thing from the pavement.",
    "We have taken a statement from the eyewitness {witness:titled}.",
    "My neighbour {witness} saw two men leave the house.",
    "{witness:mr} was standing nearby and can confirm what took place.",
    "Name of independent witness: {witness:listed}",
    "Den Unfall hat {witness} als Zeuge beobachtet.",
    "{witness} a été témoin de l'accident.",
  ],
};

export const witnessed = [
  "A van reversed into my gate on Monday. * was waiting at the bus stop opposite and saw everything.",
  "The ceiling came down at about noon. Our cleaner, *, is a witness.",
  "My bicycle was taken from the rack at the station. * noticed a man cutting the lock and called the police.",
  "Details of the loss\nCause: collision at a roundabout\nWitness 1: *\nPolice called: no",
  "The lorry did not stop. Luckily * observed the crash from a shop window and noted the plate.",
  "I slipped on the wet stairs. There is one witness, *, who helped me up.",
  "A branch fell on the conservatory in the storm. * was in the garden next door and watched it fall.",
  "The fire began in the bins. According to *, a bystander, some boys ran off just before.",
  "Please contact *, who saw the collision and is willing to give a statement.",
  "The dog ran into the road and I swerved into a wall. This was seen by *.",
  "I enclose the written account of an eyewitness, *, and four photographs.",
  "The window was smashed at night. * heard the glass break, looked out and saw a car drive away.",
  "Were there any witnesses? Yes, *.",
  "The scaffold pole hit my bonnet. * happened to be passing and filmed it.",
  "The other car jumped the red light, as * can testify.",
  "Our delivery was dropped from the crane. * witnessed this from the yard.",
  "Mein Wagen wurde auf dem Parkplatz beschädigt. Zeugin ist *.",
  "Der Einbruch geschah am Nachmittag. * hat die Täter vom Balkon aus gesehen.",
  "Ma voiture a été heurtée devant la gare. Le témoin, *, a tout vu.",
  "Le mur est tombé pendant l'orage. * a assisté à la scène depuis la rue.",
];

/** An office that files the other driver in a collision as a claimant. The first twenty are corrected. */
export const collisions = [
  "I was turning left when a blue Ford driven by * ran into my side.",
  "The other driver, *, says that I pulled out too early.",
  "I reversed into a parked Audi. Its owner is *.",
  "Other vehicle: VW Golf\nOther driver: *\nDamage: rear bumper",
  "We collided at the junction. The second car belongs to *, who wants it repaired.",
  "* was at the wheel of the van that I hit at the lights.",
  "I clipped the mirror of a taxi and exchanged details with its driver, *.",
  "My car slid on ice into the Toyota of *.",
  "Third party: *\nThird party vehicle: Renault Clio",
  "A motorbike ridden by * came round the bend and we touched.",
  "I did not brake in time and went into the back of *'s car.",
  "The driver of the oncoming lorry gave the name *.",
  "In the car park I scraped an estate car that * had just left there.",
  "The collision was with a Skoda. * was driving it, and was not hurt.",
  "While changing lanes I struck a vehicle in the charge of *.",
  "The motorist in front, *, stopped suddenly and I could not avoid the crash.",
  "I opened my door into the path of a Mini, whose driver was *.",
  "Both cars were towed away. The other one is registered to *.",
  "Beim Ausparken habe ich den Wagen von * gerammt.",
  "J'ai percuté le véhicule conduit par * au carrefour.",
  "At the roundabout I hit a silver Peugeot which * was driving.",
  "The second driver is called * and has a dent in the wing.",
  "My trailer swung out and damaged a car owned by *.",
  "Vehicle B: Nissan Micra\nDriver of vehicle B: *",
  "I rolled back on the hill into a hatchback with * behind the wheel.",
  "*, who drove the other car, and I both pulled over and took photographs.",
  "A bus driven by * and my car met on the narrow bridge.",
  "I misjudged the gap and caught the bumper of a Volvo belonging to *.",
  "The person driving the white van was *. Its headlamp is broken.",
  "It was foggy, and I ran into the rear of a Fiat. Its driver, *, has a sore neck.",
  "Name of the other motorist: *",
  "I swapped numbers with *, whose car I had just hit.",
  "Leaving the petrol station I crashed into *'s pickup.",
  "The car coming the other way, a red Mazda, was being driven by *.",
  "I bumped a scooter at the crossing. The rider is *.",
  "Our cars touched on the slip road. * was in the other one.",
  "The keeper of the damaged BMW, *, has asked for my policy number.",
  "I pulled away from the kerb just as * drove past, and we collided.",
  "Der Fahrer des anderen Autos heißt *.",
  "L'autre conducteur, *, a signé le constat.",
];

/** Claims in which nobody is a witness or another driver. */
export const others = [
  "A pipe burst in the kitchen. The plumber, {mentioned=Colin Fairweather}, came the same day.",
  "My daughter {relative=Maisie Thorne} dropped the laptop on the stairs.",
  "I hurt my wrist in the fall and was seen by Dr {doctor=Anjali Rao} at the surgery.",
  "Your loss adjuster, {loss-adjuster=Martin Oakes}, visited on Friday and saw the damage.",
  "My husband, {relative=Piotr Zielinski}, was driving our car when the hail began.",
  "I have told my broker, {broker=Yvonne Clegg}, about the theft.",
  "The roof was repaired by {mentioned=Dale Hutchins}, whose bill I enclose.",
  "I spoke to {insurer-staff=Karen Doyle} in your claims team, who gave me a reference.",
  "The break-in was recorded by Constable {mentioned=Ravi Menon}.",
  "The car is at the garage. The mechanic, {mentioned=Luis Ortega}, thinks that it can be mended.",
];

const GIVEN = "Alma Bruno Carla Dmitri Elsa Farid Gwen Henrik Imogen Jonas Keiko Lionel Marta".split(" ");
const SURNAMES =
  "Abbott Brandt Costa Dunmore Eriksen Fontaine Gallagher Hartmann Ibarra Jessop Kowal Lambert Mensah Norris Osei Pereira Quinlan".split(
    " ",
  );
const nameOf = (number) => `${GIVEN[number % GIVEN.length]} ${SURNAMES[(number * 5) % SURNAMES.length]}`;

const FRAMES = [
  (body, writer) =>
    `Subject: Claim under my policy\n\nDear Sir or Madam,\n\n${body}\n\nPlease tell me what you need from me.\n\nYours faithfully,\n${writer}`,
  (body, writer, reader) =>
    `From: ${writer}\nTo: ${reader}\nSubject: What happened last week\n\nHello,\n\nI have to report some damage. ${body}\n\nThanks`,
  (body, writer) =>
    `CLAIM FORM\n\nPolicyholder: ${writer}\nPolicy number: HM-204418\n\nWhat happened\n${body}\n\nI declare that this is true.`,
];

/**
 * Embeds each passage in a letter, a mail or a form. Any of a person's `roles` is right. `subject` is the tested
 * person.
 */
export const documentsOf = (passages, role, firstName) =>
  passages.map((passage, index) => {
    const [subject, writer, reader] = [0, 1, 2].map((step) => nameOf(firstName + 3 * index + step));
    const body = passage.replace("*", `{${role}=${subject}}`);
    const marked = FRAMES[index % FRAMES.length](
      body,
      `{policyholder+claimant=${writer}}`,
      `{insurer-staff+broker=${reader}}`,
    );
    const mark = /\{([^=]+)=([^}]+)\}/g;
    const persons = Array.from(marked.matchAll(mark), ([, roles, name]) => ({
      name,
      roles: roles.split("+"),
      isSubject: name === subject,
    }));
    return { text: marked.replace(mark, "$2"), persons };
  });
