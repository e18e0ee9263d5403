// The page's data, as report/*.py write it and logic/unpack.js completes it.

/** One experiment on one device. A point is a number into `points`. */
interface Track {
  exp: string;
  isScripts: boolean;
  setup: Record<string, string | null>;
  description: string;
  modelled: boolean;
  thresholds: Thresholds;
  rules: Rules;
  rounds: Round[];
  steps: Step[];
  flags: Flag[];
  doubts: string[];
  /** An axis is a number into these names, and into `values` and `spellings`. */
  parameters: string[];
  /** The axes that xbench adds to a point's own. Each is -1 if it is absent. */
  own: {program: number; region: number; script: number; inputs: number};
  ignored: number[];
  values: string[][];
  /** Equal for spellings of one number, such as 1 and 1.0. */
  spellings: number[][];
  /** For each axis, a number into its values, or -1. */
  points: number[][];
  works: Work[];
  /** By a failure's scrutiny, those of the passes that would have met it. */
  disprovedBy: number[][];
  texts: string[];
  /** Lines, as numbers into `texts`. Null if the file is binary or too long. */
  files: (number[] | null)[];
  layouts: [width: number, height: number, nodes: ChipNode[]][];
}

interface Thresholds {
  min_change: number;
  min_change_us: number;
  confidence: number;
  drift: number;
}

interface Rules {
  minNoiseInDrifts: number;
  surprise: number;
  outlierVariances: number;
  sameWithinFloors: number;
  notableDrifts: number;
  maxHalfWidth: number;
  judged: string[];
  verdicts: string[];
  failures: string[];
  beforeLaunch: string[];
  notRetested: string;
  commonSeeds: string;
  byOrder: string;
  onTheLookAlike: string;
  caveats: [below: number, words: string][];
  tiesLegend: string;
  onACard: string;
  deviceKeys: Record<string, {field: string; implies: string[]}>;
}

interface Round {
  index: number;
  name: string;
  note: string;
  date: string;
  before?: Round;
  /** One for each version of the model, the latest first. */
  sides: Side[];
}

interface Side {
  round: Round;
  /** Such as "round 2", or "reader=v2". */
  name: string;
  model: string | null;
  times: string;
  runs: number[];
  circumstances: Record<string, string[]>;
  notes: string[];
  best: [quantity: string, value: number, point: number][];
  ties: Record<string, {points: [point: number, beside: string][]; rerun: string[]}>;
  isRated: boolean;
  derived: string[];
  rerun: string[];
  results: Result[];
  good: Result[];
  failures: Result[];
  totals: Result[];
  arrays: Record<number, string>;
  quantities: Quantity[];
  shares: Shares[];
  profiles: Profile[];
  sources: Record<string, number>;
  problem?: string;
}

interface Result {
  point: number;
  isTotal: boolean;
  status: string;
  verified: boolean;
  message: string;
  warning: string;
  command: string;
  work: Work;
  rows: Row[];
}

/** Of its numbers, as of a row's first four, only equality matters. */
interface Work {
  conditions: Record<string, number> | null;
  arguments: number;
  ending: number;
  isByOrder: boolean;
  hasStockOps: boolean;
  isUnderRealTtnn: boolean;
}

interface Row {
  run: number;
  seed: number;
  output: number;
  scrutiny: number;
  /** Empty if it has no time. */
  timing: string;
  time: number;
  noise: number;
}

interface Reading {
  value: number;
  error: number | null;
}

interface Quantity {
  name: string;
  unit: string;
  better: string | null;
  timed: boolean;
  /** By point. */
  readings: Map<number, Reading>;
}

type SharePart = [name: string, launches: number, time: number];
interface Shares {
  about: string;
  total: number;
  isWhole: boolean;
  tables: [by: string, parts: SharePart[]][];
}

interface Step {
  point: number;
  isTotal: boolean;
  before: number;
  after: number;
  ratio: number;
}

interface Flag {
  kind: "failing" | "unchecked" | "slower" | "uncovered";
  words: string;
  failsGate: boolean;
  a: number | null;
  b: number | null;
  point: number | null;
  count: number;
  ratio: number;
  gravity: [number, number];
}

/** A text in place of a part says why it cannot be shown. */
interface Profile {
  point: number;
  bound: string | null;
  timeline: {name: string; packed: string | null} | null;
  chip?: Drawing | string | null;
  path?: CriticalPath | string | null;
  spans?: Spans | string | null;
  sources?: Record<string, number>;
}

type ChipNode = [x: number, y: number, kind: string, label: string, ...core: number[]];
/** The NoC, x, y, whether it is vertical, and its load in hundredths of a percent. */
type ChipLink = number[];
interface Drawing {
  layout: number;
  active: number[];
  links: ChipLink[];
  named: {name: string; nodes: number[][]; links: ChipLink[]} | null;
}

interface PathLine {
  file: string;
  line: number;
  kernel: string;
  doing: string;
  cores: string;
  for: string;
  cycles: number;
  waited: number;
}

interface CriticalPath {
  cycles: number;
  clock: number;
  lines: PathLine[];
  peaks: string;
  whatIf: {change: string; cycles: number; isStage: boolean}[];
}

interface Spans {
  timing: string;
  /** x, y, start and end. */
  cores: number[][];
}

// What the page works out.

interface Repeats {
  time: number;
  runs: number;
  noise: number;
  scatter: number;
}

interface Pair {
  a: Result | null;
  b: Result | null;
  times: (Repeats | null)[];
  timings: (string | undefined)[];
  verdict: string | null;
  ratio: number | null;
  low: number | null;
  high: number | null;
  identical: boolean | null;
  caveat: string | null;
  remarks: string[];
  interleaved: boolean;
  /** Whether these are the times that each side shows on its own. */
  isPlain: boolean;
}

/** What tells two sides of one round apart: an axis, or else their devices. */
interface By {
  axis?: number;
  isOneChip: boolean;
}

interface Comparison {
  a: Side;
  b: Side;
  by?: By;
  pairs: Pair[];
  totals: Pair[];
  /** What speaks for the whole: the totals of whole scripts, or else the points. */
  basis: Pair[];
  ratio: number | null;
  drift: number;
  obstacle: string | null;
  counts: Record<string, number>;
}

interface View {
  track: Track;
  round: Round;
  earlier?: Round;
  point?: number;
}

/** What an element can hold. False, null and "" are left out. */
type Content = Node | string | number | boolean | null | undefined | Content[];
type Attributes = Record<string, string | number | ((event: never) => unknown)>;

interface Column<T> {
  title: string;
  cell(row: T): Content;
  style?: string;
  order?(row: T): string | number | boolean | null | undefined;
}

declare const Plotly: {
  newPlot(node: Element, traces: object[], layout: object, options: object): void;
  purge(node: Element): void;
};

declare module "jstat" {
  const jStat: {
    normal: {inv(share: number, mean: number, deviation: number): number};
    studentt: {inv(share: number, freedom: number): number};
    chisquare: {inv(share: number, freedom: number): number};
    median(values: number[]): number;
  };
  export default jStat;
}
