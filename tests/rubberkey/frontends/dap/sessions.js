// node sessions.js NAME PYTHON PROJECT: one debugging session, with Microsoft's client.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const { faultsOf } = require("./required.js");

const [name, python, project] = process.argv.slice(2);
const client = new DebugClient(python, "adapter.py", "rubberkey");
const heard = [];
const dispatch = client.dispatch.bind(client);
client.dispatch = (text) => {
  heard.push(JSON.parse(text));
  dispatch(text);
};
const events = (name) => heard.filter((each) => each.event === name);
const ask = async (command, args) => (await client.send(command, { threadId: 1, ...args })).body;
const stack = async () => (await ask("stackTrace")).stackFrames.map((frame) => [frame.name, frame.line]);
const value = async (expression, context = "watch") => (await ask("evaluate", { expression, context })).result;

async function stops(command, reason, line, args) {
  await Promise.all([ask(command, args), client.assertStoppedLocation(reason, { line })]);
}

async function scope(title) {
  const { variablesReference } = (await ask("scopes", { frameId: 1 })).scopes.find((each) => each.name === title);
  const { variables } = await ask("variables", { variablesReference });
  return { variablesReference, ...Object.fromEntries(variables.map((each) => [each.name, each])) };
}

const sessions = {
  async assembly() {
    const folder = fs.realpathSync(path.join(project, "tests/toolchains/banks"));
    const source = { path: path.join(folder, "k.asm") };
    const breakAt = (...breakpoints) => ask("setBreakpoints", { source, breakpoints });
    await client.hitBreakpoint({ program: path.join(folder, "k.sna"), window: false }, { ...source, line: 36 });
    assert.deepEqual(await stack(), [["level.unpack", 36], ["main", 15]]);
    assert.equal((await scope("Machine")).bank.value, "3");
    await stops("next", "step", 37);
    await stops("stepOut", "step", 16);
    await stops("stepBack", "step", 15);
    await stops("stepIn", "step", 35);

    const moved = await breakAt({ line: 24 }, { line: 38, condition: "b == 7" }, { line: 99 });
    assert.deepEqual(moved.breakpoints.map((each) => each.line), [27, 38, undefined]);
    await stops("continue", "breakpoint", 38);
    const registers = await scope("Registers");
    assert.equal(registers.b.value, "$07 = 7");
    await ask("setVariable", { variablesReference: registers.variablesReference, name: "b", value: "1" });
    await stops("next", "step", 39, { granularity: "instruction" });
    await stops("reverseContinue", "breakpoint", 27);
    await breakAt();

    const data = await scope("Data");
    const { dataId } = await ask("dataBreakpointInfo", { variablesReference: data.variablesReference, name: "level.count" });
    await ask("setDataBreakpoints", { breakpoints: [{ dataId }] });
    await stops("continue", "data breakpoint", 37);
    await ask("setDataBreakpoints", { breakpoints: [] });
    const { memoryReference } = (await scope("Data"))["music.tick"];
    await ask("writeMemory", { memoryReference, data: "Kg==" });
    assert.equal((await ask("readMemory", { memoryReference, offset: -1, count: 2 })).data, "ySo="); // RET, 42
    assert.equal(await value("music.tick"), "$2A = 42");

    const { instructions } = await ask("disassemble", { memoryReference: "0x8006", instructionOffset: -2, instructionCount: 3 });
    assert.deepEqual(instructions.map((each) => [each.instruction, each.line]), [["LD SP,$BFF0", 9], ["LD A,$11", 10], ["CALL page", 11]]);
    assert.match(await value("call level.unpack", "repl"), /^2,632 T-states/);

    await breakAt({ line: 21, logMessage: "paged {a}" });
    const logged = client.waitForEvent("output");
    await ask("continue");
    assert.equal((await logged).body.output, "paged $11 = 17\n");
    await assert.rejects(ask("next"), /pause it first/);
    await Promise.all([ask("pause"), client.assertStoppedLocation("pause", {})]);
  },

  async basic() {
    const program = path.join(fs.realpathSync("."), "game.bas");
    fs.writeFileSync(program, '10 DIM a(2): LET n$="Z"\n\n20 GO SUB 50\n30 GO SUB 50\n40 PRINT 1/0\n50 REM count\n60 LET a(2)=a(2)+1: RETURN\n');
    await Promise.all([
      client.configurationSequence(),
      client.launch({ program, window: false, stopOnEntry: true }),
      client.assertStoppedLocation("entry", { path: program, line: 1 }),
    ]);
    await stops("next", "step", 3);
    await stops("next", "step", 4);
    await stops("stepIn", "step", 6);
    assert.deepEqual(await stack(), [["line 50", 6], ["line 30", 4]]);
    const { a, n$ } = await scope("BASIC variables");
    assert.equal(n$.value, '"Z"');
    assert.deepEqual((await ask("variables", a)).variables.map((each) => each.value), ["0", "1"]);
    await stops("stepOut", "step", 5);
    await stops("stepBack", "step", 4);
    await ask("setBreakpoints", { source: { path: program }, breakpoints: [{ line: 7 }] });
    await stops("continue", "breakpoint", 7);
    await stops("continue", "exception", 5);
    assert.match(await value("screen", "repl"), /6 Number too big, 40:1/);
  },

  async mistakes() {
    const program = path.join(project, "tests/toolchains/sdcc/c.ihx");
    fs.writeFileSync("bad.sld", "|SLD.data.version|1\nk.asm|x|\n");
    await client.initializeRequest();
    await assert.rejects(ask("stackTrace"), /no program has been launched/);
    await assert.rejects(ask("dance"), /not supported/);
    await assert.rejects(ask("launch", { program: 5 }), /program must be text/);
    await assert.rejects(ask("launch", { program, model: "zx81" }), /zx81/);
    await assert.rejects(ask("launch", { program, labels: ["bad.sld"] }), /bad\.sld: line 2/);
    client.outputStream.write("Content-Length: 5\r\n\r\n{oops" + "rubbish\r\n\r\n" + "Content-Length: 2\r\n\r\n[]");
    await ask("launch", { program, window: false });
    await assert.rejects(ask("setBreakpoints", { source: { path: "c.c" }, breakpoints: [7] }), /an object/);
    await assert.rejects(ask("readMemory", { memoryReference: "hl", count: 1 }), /not a reference/);
    await assert.rejects(value("1 +"), /missing/);
    await ask("setFunctionBreakpoints", { breakpoints: [{ name: "add3" }] });
    await stops("configurationDone", "function breakpoint", 3);
    assert.equal(events("output").filter((each) => /passed over/.test(each.body.output)).length, 3);
    await value("poke 40000 1", "repl");
    assert.equal((await ask("stackTrace")).stackFrames[0].column, 1);
    assert.deepEqual(events("invalidated"), []);
  },

  async another_client() {
    fs.cpSync(path.join(project, "tests/cases/protocols/sjasmplus"), "my game", { recursive: true });
    const uri = (file) => pathToFileURL(fs.realpathSync(path.join("my game", file))).href;
    const top = async () => (await ask("stackTrace")).stackFrames[0];
    await assert.rejects(ask("initialize", { adapterID: "rubberkey", pathFormat: "inode" }), /path or uri/);
    await ask("initialize", { adapterID: "rubberkey", pathFormat: "uri", linesStartAt1: false, columnsStartAt1: false, supportsInvalidatedEvent: true });
    await ask("launch", { program: uri("macro-local.bin"), address: "flash", window: false });
    const source = { path: uri("macro-local.asm") };
    assert.equal((await ask("setBreakpoints", { source, breakpoints: [{ line: 9 }] })).breakpoints[0].verified, true);
    await stops("configurationDone", "breakpoint", 9);
    const frame = await top();
    assert.deepEqual([frame.name, frame.source.path, frame.column], ["flash", source.path, 0]);
    for (const typed of [{ text: "reg", column: 3 }, { text: "x\nregal", line: 1, column: 3 }]) {
      assert.deepEqual((await ask("completions", typed)).targets, [{ label: "registers", length: 3 }]);
    }
    await value("poke 40000 1", "repl");
    await ask("threads");
    assert.equal(events("invalidated").length, 1);
    await ask("initialize", { adapterID: "rubberkey" });
    await ask("setVariable", { variablesReference: 1, name: "pc", value: "40000" });
    const { line, column, source: none } = await top();
    assert.deepEqual([line, column, none], [0, 0, undefined]);
  },
};

fs.writeFileSync("adapter.py", "from rubberkey.frontends.cli import main\nmain(['dap'])\n");
client.defaultTimeout = 280_000; // the first start compiles
client
  .start()
  .then(sessions[name])
  .then(() => assert.deepEqual(heard.flatMap(faultsOf), []))
  .then(() => console.log("done"))
  .finally(() => client.stop())
  .then(() => process.exit(0));
