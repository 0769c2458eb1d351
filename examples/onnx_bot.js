// An exported player in JavaScript. The same runtime works in a browser.
//   npm install onnxruntime-web protobufjs
//   ludo export swift swift.onnx --rules star
//   ludo arena "exec:node examples/onnx_bot.js swift.onnx" swift --rules star
const fs = require("node:fs");
const readline = require("node:readline");
const ort = require("onnxruntime-web");
const protobuf = require("protobufjs");

const YARD = -1;
const LAST = 50; // the last progress on the track that all seats share
const HOME = 56;
const square = (seat, progress) => (13 * seat + progress) % 52;
const isOnTrack = (progress) => progress > YARD && progress <= LAST;
const areHome = (pawns) => pawns.every((progress) => progress === HOME);

// The position after a legal move. An app has such a function already.
function after({ pawns: before, turn, sixes, die }, pawn, rules) {
  const pawns = before.map((own) => (own ? [...own] : [HOME, HOME, HOME, HOME]));
  const partner = rules.teams ? (turn + 2) % 4 : turn;
  const seat = areHome(pawns[turn]) ? partner : turn;
  const to = pawns[seat][pawn] === YARD ? 0 : Math.min(pawns[seat][pawn] + die, HOME);
  pawns[seat][pawn] = to;
  if (areHome(pawns[turn]) && areHome(pawns[partner])) return { pawns, turn, sixes: 0 };

  let captured = false;
  const isSafe = !isOnTrack(to) || (rules.safe_squares && [0, 8].includes(to % 13));
  pawns.forEach((theirs, other) => {
    if (isSafe || other === turn || other === partner) return;
    theirs.forEach((progress, index) => {
      if (isOnTrack(progress) && square(other, progress) === square(seat, to)) {
        theirs[index] = YARD;
        captured = true;
      }
    });
  });

  const rollsAgain =
    (die === 6 && rules.six_bonus) ||
    (captured && rules.capture_bonus) ||
    (to === HOME && rules.home_bonus);
  if (rollsAgain) return { pawns, turn, sixes: die === 6 && rules.three_sixes ? sixes + 1 : 0 };
  const next = [1, 2, 3].map((gap) => (turn + gap) % 4).find((other) => before[other]);
  return { pawns, turn: next, sixes: 0 };
}

// Of some positions, the index of the one in which a seat has the best chance.
async function best(session, positions, seat) {
  const input = (key, ...shape) => {
    const numbers = positions.map((position) => position[key]).flat(2);
    return new ort.Tensor("int64", BigInt64Array.from(numbers, BigInt), [positions.length, ...shape]);
  };
  const inputs = { pawns: input("pawns", 4, 4), turn: input("turn"), sixes: input("sixes") };
  const { chances } = await session.run(inputs);
  const own = positions.map((_, row) => chances.data[4 * row + seat]);
  if (own.some(Number.isNaN)) throw new Error("the file is for another number of players");
  return own.indexOf(Math.max(...own));
}

// This runtime does not show a file's metadata, which is field 14 of its protobuf.
function metadataOf(file) {
  const schema = `message Entry { optional string key = 1; optional string value = 2; }
    message Model { repeated Entry metadata = 14; }`;
  const { metadata } = protobuf.parse(schema).root.lookupType("Model").decode(file);
  return Object.fromEntries(metadata.map(({ key, value }) => [key, value]));
}

async function main() {
  const file = fs.readFileSync(process.argv[2]);
  const { rules, switches } = metadataOf(file);
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(file);
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const question = JSON.parse(line);
    if (question.rules !== rules) throw new Error(`the file is for ${rules}, not ${question.rules}`);
    const positions = question.legal.map((pawn) => after(question, pawn, JSON.parse(switches)));
    const pawn = question.legal[await best(session, positions, question.turn)];
    process.stdout.write(`${JSON.stringify({ id: question.id, pawn })}\n`);
  }
}

main().catch((error) => {
  console.error(String(error));
  process.exit(1);
});
