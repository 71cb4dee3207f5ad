// What the TypeScript compiler says that each call calls. ../call_edges.py describes the input and
// the output. This is CommonJS because only `require` looks in NODE_PATH.

const fs = require("node:fs");
const path = require("node:path");
const ts = require("typescript");

const relative = (file) => path.relative(".", file).split(path.sep).join("/");
const lineOf = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
const isInCheckout = (node) => !/^\.\.\/|node_modules\//.test(relative(node.getSourceFile().fileName));
const definesCallable = (node) => (ts.isFunctionLike(node) && !ts.isAccessor(node)) || ts.isClassLike(node);

/** Nothing is installed or built, so the checkout's own packages are found by their sources. */
function workspacePaths(files) {
  const paths = {};
  for (const manifest of new Set(files.map((file) => nearest("package.json", file)))) {
    const name = manifest && ts.readConfigFile(manifest, ts.sys.readFile).config?.name;
    if (!name) continue;
    const roots = [path.join(path.dirname(manifest), "src"), path.dirname(manifest)];
    paths[name] = roots;
    paths[`${name}/*`] = roots.map((root) => `${root}/*`);
  }
  return paths;
}

function nearest(name, file) {
  return ts.findConfigFile(path.resolve(path.dirname(file)), ts.sys.fileExists, name);
}

function programOf(files, configFile, packagePaths) {
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
  const config = configFile && ts.getParsedCommandLineOfConfigFile(configFile, {}, host);
  const ambient = config?.fileNames.filter((file) => file.endsWith(".d.ts")) ?? [];
  return ts.createProgram([...files.map((file) => path.resolve(file)), ...ambient], {
    pathsBasePath: process.cwd(),
    ...config?.options,
    paths: { ...packagePaths, ...config?.options.paths },
    // The most permissive settings: they let the most names resolve, and nothing is emitted.
    allowJs: true,
    esModuleInterop: true,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    jsx: ts.JsxEmit.Preserve,
  });
}

function calleeOf(node) {
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) return node.expression;
  if (ts.isDecorator(node)) return node.expression;
  if (ts.isTaggedTemplateExpression(node)) return node.tag;
  if (ts.isJsxOpeningLikeElement(node)) {
    const isHtml = ts.isIdentifier(node.tagName) && /^[a-z]/.test(node.tagName.text);
    return isHtml ? undefined : node.tagName;
  }
}

function nameOf(callee) {
  if (ts.isParenthesizedExpression(callee) || ts.isNonNullExpression(callee)) return nameOf(callee.expression);
  if (ts.isPropertyAccessExpression(callee)) return callee.name;
  if (ts.isIdentifier(callee) || callee.kind === ts.SyntaxKind.SuperKeyword) return callee;
}

/** A function, method or class, or a name outside any function body that is given one on the spot. */
function isCallable(declaration) {
  if (definesCallable(declaration)) return true;
  if (ts.isParameter(declaration) || ts.isBindingElement(declaration)) return false;
  if (ts.isVariableDeclaration(declaration) && ts.findAncestor(declaration, ts.isFunctionLike)) return false;
  const assigned = ts.isPropertyAccessExpression(declaration) ? declaration.parent : declaration;
  const value = assigned.initializer ?? assigned.right ?? assigned.expression;
  return value !== undefined && definesCallable(value);
}

function described(declaration, callable) {
  const name = ts.getNameOfDeclaration(declaration);
  const file = relative(declaration.getSourceFile().fileName);
  return { file, line: lineOf(name ?? declaration), name: name?.getText() ?? "default", callable };
}

function targetsOf(checker, name) {
  const type = checker.getNonNullableType(checker.getTypeAtLocation(name));
  let symbol = name.kind === ts.SyntaxKind.SuperKeyword ? type.getSymbol() : checker.getSymbolAtLocation(name);
  if (symbol?.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  const declarations = valueDeclarations(symbol);
  const own = declarations.filter(isInCheckout);
  if (own.length === 0) return declarations.length > 0 ? "external" : "undecided";
  const isNew = (each) => !own.includes(each) && !own.includes(each.parent);
  return [
    ...own.map((each) => described(each, isCallable(each))),
    ...heldBy(type).filter(isInCheckout).filter(isNew).map((each) => described(each, false)),
  ];
}

/** After `const short = longName`, the function or class that the variable holds is right as well. */
function heldBy(type) {
  const signatures = type.getCallSignatures().map((signature) => signature.declaration);
  const held = new Set([...valueDeclarations(type.getSymbol()), ...signatures]);
  const isOnlyType = (each) => ts.isTypeNode(each) || ts.isCallSignatureDeclaration(each);
  return [...held].filter((each) => each && definesCallable(each) && !isOnlyType(each));
}

/** A type can share its name with a value, and an index signature stands for any name: neither is called. */
function valueDeclarations(symbol) {
  const others = [
    ts.isInterfaceDeclaration,
    ts.isTypeAliasDeclaration,
    ts.isModuleDeclaration,
    ts.isIndexSignatureDeclaration,
  ];
  return (symbol?.declarations ?? []).filter((each) => !others.some((isOther) => isOther(each)));
}

function printCalls(checker, file, node) {
  const callee = calleeOf(node);
  const name = callee && nameOf(callee);
  if (name) {
    const called = name.text ?? "constructor";
    console.log(JSON.stringify({ file, line: lineOf(name), name: called, targets: targetsOf(checker, name) }));
  }
  ts.forEachChild(node, (child) => printCalls(checker, file, child));
}

function main() {
  const files = fs.readFileSync(0, "utf8").split(/\r?\n/);
  const packagePaths = workspacePaths(files);
  const projects = new Map();
  for (const file of files.filter((each) => each.startsWith(process.argv[2]))) {
    const configFile = nearest("tsconfig.json", file) ?? nearest("jsconfig.json", file);
    projects.set(configFile, [...(projects.get(configFile) ?? []), file]);
  }
  for (const [configFile, members] of projects) {
    const program = programOf(members, configFile, packagePaths);
    const checker = program.getTypeChecker();
    for (const file of members) printCalls(checker, file, program.getSourceFile(path.resolve(file)));
  }
}

main();
