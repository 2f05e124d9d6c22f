// Prints what the TypeScript compiler says a corpus defines, as JSON: node definitions.js TYPESCRIPT FILE...
const ts = require(process.argv[2]);
const files = process.argv.slice(3);
const program = ts.createProgram(files, {
  target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler,
});
const checker = program.getTypeChecker();
const NAMED = [
  ts.isFunctionDeclaration, ts.isClassDeclaration, ts.isInterfaceDeclaration, ts.isEnumDeclaration,
  ts.isEnumMember, ts.isTypeAliasDeclaration, ts.isModuleDeclaration, ts.isMethodDeclaration,
  ts.isMethodSignature, ts.isPropertyDeclaration, ts.isPropertySignature, ts.isAccessor,
];
const isTopVariable = (node) =>
  ts.isVariableDeclaration(node) && ts.isVariableStatement(node.parent.parent) &&
  (ts.isSourceFile(node.parent.parent.parent) || ts.isModuleBlock(node.parent.parent.parent));

function isFullyKnown(type) {
  const declaration = type.symbol?.valueDeclaration;
  if (!declaration || !ts.isClassDeclaration(declaration) || !files.includes(declaration.getSourceFile().fileName)) return false;
  const written = declaration.heritageClauses?.find((c) => c.token === ts.SyntaxKind.ExtendsKeyword)?.types ?? [];
  const bases = checker.getBaseTypes(checker.getDeclaredTypeOfSymbol(type.symbol));
  return !checker.getIndexInfosOfType(type).length && bases.length === written.length &&
    !written.some((base) => ts.isCallExpression(base.expression)) && bases.every(isFullyKnown);
}

const definitions = [], classes = [];
for (const file of files) {
  const source = program.getSourceFile(file);
  const line = (position) => source.getLineAndCharacterOfPosition(position).line + 1;
  (function visit(node) {
    const isNamed = node.name && (ts.isIdentifier(node.name) || ts.isPrivateIdentifier(node.name));
    if (isNamed && node.name.text !== "global" && (NAMED.some((test) => test(node)) || isTopVariable(node)))
      definitions.push([file, node.name.text, line(node.name.getStart(source))]);
    if (isNamed && ts.isClassDeclaration(node)) {
      const type = checker.getDeclaredTypeOfSymbol(checker.getSymbolAtLocation(node.name));
      const members = checker.getPropertiesOfType(type).filter((member) => /^\w+$/.test(member.name));
      const isOurs = (member) => files.includes(member.valueDeclaration?.getSourceFile().fileName);
      classes.push({
        name: node.name.text,
        methods: members.filter((m) => m.flags & ts.SymbolFlags.Method && isOurs(m)).map((m) => m.name),
        known: isFullyKnown(type),
      });
    }
    ts.forEachChild(node, visit);
  })(source);
}
console.log(JSON.stringify({ definitions, classes }));
