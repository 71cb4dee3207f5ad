import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.regex.Pattern;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.lang.model.util.*;
import javax.tools.*;

/** What javac says that each call calls. ../call_edges.py describes the input and the output. */
public class JavaCalls {
    private static final String EXTERNAL = "\"external\"";
    private static final String UNDECIDED = "\"undecided\"";
    // Dependencies are missing, and by default javac would stop before attribution for that.
    private static final List<String> OPTIONS = List.of("-proc:none", "-XDshould-stop.ifError=FLOW");

    private final Trees trees;
    private final Elements elements;
    private final SourcePositions positions;
    private final Map<Element, String> declarations = new HashMap<>();

    JavaCalls(JavacTask task) {
        trees = Trees.instance(task);
        elements = task.getElements();
        positions = trees.getSourcePositions();
    }

    public static void main(String[] arguments) throws IOException {
        // Without its module descriptors, the whole checkout compiles as one.
        List<String> files = new String(System.in.readAllBytes(), StandardCharsets.UTF_8).lines()
                .filter(file -> !file.endsWith("module-info.java"))
                .toList();
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        DiagnosticListener<JavaFileObject> ignoreErrors = diagnostic -> {};
        var manager = compiler.getStandardFileManager(ignoreErrors, null, StandardCharsets.UTF_8);
        var sources = manager.getJavaFileObjectsFromStrings(files);
        var task = (JavacTask) compiler.getTask(null, manager, ignoreErrors, OPTIONS, null, sources);
        var units = task.parse();
        task.analyze();

        var analyser = new JavaCalls(task);
        for (var unit : units) {
            analyser.new DeclarationFinder(unit).scan(unit, null);
        }
        for (var unit : units) {
            if (unit.getSourceFile().getName().startsWith(arguments[0])) {
                analyser.new CallPrinter(unit).scan(unit, null);
            }
        }
    }

    private abstract class FileScanner extends TreePathScanner<Void, Void> {
        final CompilationUnitTree unit;

        FileScanner(CompilationUnitTree unit) {
            this.unit = unit;
        }

        /** Negative for what is absent, or added by the compiler. */
        long endOf(Tree tree) {
            return positions.getEndPosition(unit, tree);
        }

        String jsonFields(long position, CharSequence name) {
            String file = unit.getSourceFile().getName().replace('\\', '/');
            long line = unit.getLineMap().getLineNumber(position);
            return "\"file\": \"" + file + "\", \"line\": " + line + ", \"name\": \"" + name + "\"";
        }
    }

    private class DeclarationFinder extends FileScanner {
        private final CharSequence source;

        DeclarationFinder(CompilationUnitTree unit) throws IOException {
            super(unit);
            source = unit.getSourceFile().getCharContent(true);
        }

        @Override
        public Void visitClass(ClassTree tree, Void unused) {
            declare(trees.getElement(getCurrentPath()), tree.getSimpleName(), tree.getModifiers());
            return super.visitClass(tree, unused);
        }

        @Override
        public Void visitMethod(MethodTree tree, Void unused) {
            if (tree.getReturnType() != null) {
                declare(trees.getElement(getCurrentPath()), tree.getName(), tree.getReturnType());
            }
            return super.visitMethod(tree, unused);
        }

        /** A record's component stands for the accessor that the compiler adds, unless one is written. */
        @Override
        public Void visitVariable(VariableTree tree, Void unused) {
            if (trees.getElement(getCurrentPath().getParentPath()) instanceof TypeElement owner) {
                for (var component : owner.getRecordComponents()) {
                    if (component.getSimpleName().equals(tree.getName())) {
                        declare(component.getAccessor(), tree.getName(), tree.getType());
                    }
                }
            }
            return super.visitVariable(tree, unused);
        }

        /** The Tree API gives no position for a name, so it is sought after the part that precedes it. */
        private void declare(Element element, Name name, Tree preceding) {
            long start = positions.getStartPosition(unit, getCurrentPath().getLeaf());
            long from = Math.max(start, endOf(preceding));
            var occurrence = Pattern.compile(Pattern.quote(name.toString())).matcher(source);
            if (from >= 0 && occurrence.find((int) from)) {
                String fields = jsonFields(occurrence.start(), name);
                declarations.put(element, "[{" + fields + ", \"callable\": true}]");
            }
        }
    }

    private class CallPrinter extends FileScanner {
        CallPrinter(CompilationUnitTree unit) {
            super(unit);
        }

        @Override
        public Void visitMethodInvocation(MethodInvocationTree tree, Void unused) {
            Tree callee = tree.getMethodSelect();
            Element called = elementOf(callee);
            if (called != null && called.getKind() == ElementKind.CONSTRUCTOR) { // this(…) or super(…)
                printType(callee, called.getEnclosingElement());
            } else if (called != null) {
                print(callee, called.getSimpleName(), isGuess(called, tree) ? UNDECIDED : targetsOf(called));
            }
            return super.visitMethodInvocation(tree, unused);
        }

        @Override
        public Void visitMemberReference(MemberReferenceTree tree, Void unused) {
            if (tree.getMode() == MemberReferenceTree.ReferenceMode.NEW) {
                printType(tree, elementOf(tree.getQualifierExpression()));
            } else {
                print(tree, tree.getName(), targetsOf(trees.getElement(getCurrentPath())));
            }
            return super.visitMemberReference(tree, unused);
        }

        @Override
        public Void visitNewClass(NewClassTree tree, Void unused) {
            Tree type = tree.getIdentifier();
            Tree name = type instanceof ParameterizedTypeTree generic ? generic.getType() : type;
            printType(name, elementOf(name));
            return super.visitNewClass(tree, unused);
        }

        @Override
        public Void visitAnnotation(AnnotationTree tree, Void unused) {
            printType(tree.getAnnotationType(), elementOf(tree.getAnnotationType()));
            return super.visitAnnotation(tree, unused);
        }

        /** An argument of a missing type fits every parameter, so the overload that javac picks is a guess. */
        private boolean isGuess(Element called, MethodInvocationTree call) {
            return declarations.containsKey(called)
                    && call.getArguments().stream().anyMatch(this::hasMissingType)
                    && elements.getAllMembers((TypeElement) called.getEnclosingElement()).stream()
                            .filter(member -> member.getSimpleName().equals(called.getSimpleName()))
                            .count() > 1;
        }

        private boolean hasMissingType(Tree argument) {
            TypeMirror type = trees.getTypeMirror(new TreePath(getCurrentPath(), argument));
            return type == null || type.getKind() == TypeKind.ERROR;
        }

        private Element elementOf(Tree child) {
            return trees.getElement(new TreePath(getCurrentPath(), child));
        }

        private void printType(Tree callee, Element type) {
            if (type != null) {
                print(callee, type.getSimpleName(), targetsOf(type));
            }
        }

        private void print(Tree callee, Name name, String targets) {
            if (endOf(callee) >= 0) {
                String fields = jsonFields(endOf(callee) - 1, name);
                System.out.println("{" + fields + ", \"targets\": " + targets + "}");
            }
        }
    }

    private String targetsOf(Element called) {
        if (called == null || called.asType().getKind() == TypeKind.ERROR) {
            return UNDECIDED;
        }
        return declarations.getOrDefault(called, EXTERNAL);
    }
}
