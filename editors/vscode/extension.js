// Starts `rubberkey dap`, which does all the work.
const vscode = require("vscode");

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory("rubberkey", {
      createDebugAdapterDescriptor({ workspaceFolder }) {
        const command = vscode.workspace.getConfiguration("rubberkey", workspaceFolder).get("command");
        return new vscode.DebugAdapterExecutable(command, ["dap"], { cwd: workspaceFolder?.uri.fsPath });
      },
    }),
    vscode.debug.registerDebugConfigurationProvider("rubberkey", {
      // With no launch.json, F5 runs the open listing, or what has been built beside the open source.
      resolveDebugConfiguration(folder, given) {
        const file = vscode.window.activeTextEditor?.document.fileName;
        if (given.type || !file) return given;
        const built = [".sna", ".tap", ".ihx"].map((extension) => file.replace(/\.\w+$/, extension));
        const program = (!/\.bas$/i.test(file) && built.find(require("fs").existsSync)) || file;
        return { ...given, type: "rubberkey", request: "launch", name: "Spectrum", program };
      },
    }),
  );
};
