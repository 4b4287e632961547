// These lists were written by a language model from the names of the types. No ACE or TAC data went into them.
import type { ConceptDictionary } from './dictionary.js';

const lists = (types: Record<string, string>): ConceptDictionary =>
  Object.fromEntries(Object.entries(types).map(([type, words]) => [type, words.split(', ')]));

const travel = 'travel, go, arrive, leave, return, visit, flee, trip, journey, evacuate, deploy, withdraw, move, fly';
const freight = 'transport, ship, shipment, deliver, carry, send, smuggle, haul';
const correspondence = 'phone, telephone, call, write, letter, email, message, fax, correspond, text';

const common = {
  'Business:Declare-Bankruptcy': 'bankruptcy, bankrupt, insolvency, insolvent, receivership, chapter 11, go bust',
  'Business:End-Org': 'dissolve, disband, liquidate, close, closure, shut down, collapse, fold, dismantle',
  'Business:Merge-Org': 'merge, merger, amalgamate, consolidate, combine, unite, joint venture',
  'Business:Start-Org': 'found, establish, launch, form, create, incorporate, open, set up, spin off',
  'Conflict:Attack':
    'attack, fight, bomb, bombing, war, battle, assault, shoot, shooting, fire, strike, raid, invade, invasion, ' +
    'shell, ambush, clash, explosion, blast, stab, combat, gunfire, violence, offensive',
  'Conflict:Demonstrate':
    'demonstrate, demonstration, protest, rally, march, riot, picket, strike, sit-in, walkout, vigil',
  'Contact:Meet': 'meet, meeting, talks, summit, conference, negotiate, negotiation, discuss, gather, convene, confer',
  'Justice:Acquit': 'acquit, acquittal, exonerate, clear, absolve, not guilty',
  'Justice:Appeal': 'appeal, challenge, petition',
  'Justice:Arrest-Jail': 'arrest, jail, detain, detention, imprison, apprehend, capture, custody, incarcerate',
  'Justice:Charge-Indict': 'charge, indict, indictment, accuse, accusation, prosecute, arraign',
  'Justice:Convict': 'convict, conviction, guilty, verdict',
  'Justice:Execute': 'execute, execution, hang, behead, put to death, lethal injection',
  'Justice:Extradite': 'extradite, extradition, deport, hand over',
  'Justice:Fine': 'fine, penalty, penalize, forfeit, damages',
  'Justice:Pardon': 'pardon, amnesty, clemency, reprieve, commute',
  'Justice:Release-Parole': 'release, parole, free, liberate, bail',
  'Justice:Sentence': 'sentence, condemn, punish, punishment',
  'Justice:Sue': 'sue, lawsuit, suit, litigate, litigation, complaint',
  'Justice:Trial-Hearing': 'trial, hearing, try, court-martial, proceedings, tribunal, retrial',
  'Life:Be-Born': 'born, birth, childbirth, give birth',
  'Life:Die':
    'die, death, dead, kill, killing, murder, suicide, assassinate, assassination, massacre, slay, perish, ' +
    'fatality, drown, pass away',
  'Life:Divorce': 'divorce, annul, annulment, separate, split up',
  'Life:Injure': 'injure, injury, wound, hurt, harm, maim, burn, cripple, casualty',
  'Life:Marry': 'marry, marriage, wed, wedding, remarry, nuptials, elope',
  'Personnel:Elect': 'elect, election, reelect, vote, ballot, poll',
  'Personnel:End-Position':
    'resign, resignation, retire, retirement, quit, fire, dismiss, sack, oust, lay off, step down, former',
  'Personnel:Nominate': 'nominate, nomination, name, propose, designate',
  'Personnel:Start-Position': 'hire, appoint, appointment, employ, recruit, join, inaugurate, take office',
  'Transaction:Transfer-Money':
    'pay, payment, donate, donation, lend, loan, borrow, fund, give, grant, contribute, invest',
  'Transaction:Transfer-Ownership': 'buy, sell, purchase, sale, acquire, acquisition, takeover, seize, auction',
};

/** Model-written concepts for the 33 event types of ACE 2005. */
export const aceConcepts = lists({
  ...common,
  'Contact:Phone-Write': correspondence,
  'Movement:Transport': `${travel}, ${freight}`,
});

/** Model-written concepts for the 38 event types of TAC 2015, which are those of Rich ERE. */
export const tacConcepts = lists({
  ...common,
  'Contact:Broadcast': 'broadcast, announce, announcement, declare, publish, report, statement, speech, say',
  'Contact:Contact': 'contact, tell, ask, talk, speak, communicate, inform, reply',
  'Contact:Correspondence': correspondence,
  'Manufacture:Artifact': 'manufacture, make, build, produce, production, construct, assemble, develop',
  'Movement:Transport-Artifact': `${freight}, export, import`,
  'Movement:Transport-Person': travel,
  'Transaction:Transaction': 'transaction, deal, trade, exchange, transfer, give, receive, aid',
});
