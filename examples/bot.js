// A Ludo agent in JavaScript. Enter it with:  ludo arena "exec:node examples/bot.js" random
// It captures if it can, else brings a pawn out, else moves the one that has come furthest.
const readline = require("node:readline");

const YARD = -1;
const LAST = 50; // the last progress on the track that all seats share
const square = (seat, progress) => (13 * seat + progress) % 52;

function choose({ pawns, turn, die, legal, rules }) {
  const teams = rules.split(",").includes("teams");
  // Under teams, a player whose pawns are all home moves its partner's.
  const seat = pawns[turn].every((progress) => progress === 56) ? (turn + 2) % 4 : turn;
  const isOpponent = (other) => (teams ? other % 2 !== seat % 2 : other !== seat);
  const prey = pawns.flatMap((theirs, other) =>
    (theirs && isOpponent(other) ? theirs : [])
      .filter((progress) => progress > YARD && progress <= LAST)
      .map((progress) => square(other, progress)),
  );
  const score = (pawn) => {
    const from = pawns[seat][pawn];
    const to = from === YARD ? 0 : from + die;
    if (to <= LAST && prey.includes(square(seat, to))) return 200;
    return from === YARD ? 100 : from;
  };
  return legal.reduce((best, pawn) => (score(pawn) > score(best) ? pawn : best));
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const question = JSON.parse(line);
  console.log(JSON.stringify({ id: question.id, pawn: choose(question) }));
});
