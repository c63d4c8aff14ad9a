// The fields that the Debug Adapter Protocol's schema requires, with their types.
const text = (value) => typeof value === "string";
const flag = (value) => typeof value === "boolean";
const whole = (value) => Number.isInteger(value) && value >= 0;
const counted = (value) => whole(value) && value >= 1;

// A list stands for any number of its one item.
const breakpoints = { breakpoints: [{ verified: flag }] };
const BODIES = {
  initialize: { exceptionBreakpointFilters: [{ filter: text, label: text }] },
  setBreakpoints: breakpoints,
  setFunctionBreakpoints: breakpoints,
  setInstructionBreakpoints: breakpoints,
  setDataBreakpoints: breakpoints,
  dataBreakpointInfo: { dataId: (value) => value === null || text(value), description: text },
  threads: { threads: [{ id: whole, name: text }] },
  stackTrace: { stackFrames: [{ id: whole, name: text, line: whole, column: whole }] },
  scopes: { scopes: [{ name: text, variablesReference: whole, expensive: flag }] },
  variables: { variables: [{ name: text, value: text, variablesReference: whole }] },
  setVariable: { value: text },
  evaluate: { result: text, variablesReference: whole },
  completions: { targets: [{ label: text }] },
  source: { content: text },
  readMemory: { address: text },
  disassemble: { instructions: [{ address: text, instruction: text }] },
  stopped: { reason: text },
  continued: { threadId: whole },
  output: { output: text },
};

function fits(value, shape) {
  if (typeof shape === "function") return shape(value);
  if (Array.isArray(shape)) return Array.isArray(value) && value.every((item) => fits(item, shape[0]));
  return value instanceof Object && Object.entries(shape).every(([name, part]) => fits(value[name], part));
}

// For flatMap over a whole conversation: the message, if it lacks something.
exports.faultsOf = (message, index) => {
  const body = (message.success !== false && BODIES[message.event ?? message.command]) || {};
  const own = { event: { event: text }, response: { request_seq: counted, success: flag, command: text } };
  const isSound = message.type in own && fits(message, { seq: (seq) => seq === index + 1, body, ...own[message.type] });
  return isSound ? [] : [message];
};
