"""Builds what an operator would pass with --jars and --packages."""

import os
import subprocess

from cluster.standalone import SPARK_HOME

SOURCES = {
    "Plugin": """
        import java.util.Map;
        import org.apache.spark.api.plugin.*;
        public class Plugin implements SparkPlugin, ExecutorPlugin {
          public static volatile String executor;
          public DriverPlugin driverPlugin() { return null; }
          public ExecutorPlugin executorPlugin() { return this; }
          public void init(PluginContext context, Map<String, String> extra) {
            executor = context.executorID();
          }
          public static String executor() { return executor; }
        }""",
    "Extension": """
        import org.apache.spark.sql.SparkSessionExtensions;
        import org.apache.spark.sql.catalyst.FunctionIdentifier;
        import org.apache.spark.sql.catalyst.expressions.*;
        import scala.collection.immutable.Seq;
        import scala.runtime.*;
        public class Extension extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
          public BoxedUnit apply(SparkSessionExtensions extensions) {
            extensions.injectFunction(new scala.Tuple3<>(
                new FunctionIdentifier("answer"),
                new ExpressionInfo("Extension", "answer"),
                new AbstractFunction1<Seq<Expression>, Expression>() {
                  public Expression apply(Seq<Expression> arguments) {
                    return new Literal(42, org.apache.spark.sql.types.DataTypes.IntegerType);
                  }
                }));
            return BoxedUnit.UNIT;
          }
        }""",
    "Library": """
        public class Library {
          public static String twice(String text) { return text + text; }
        }""",
}
OWN_CLASSES = ("Plugin", "Extension", "Extension$1")


def build(folder):
    """Returns the server's flags. Library comes as a package, from a repository in the folder."""
    for name, source in SOURCES.items():
        (folder / f"{name}.java").write_text(f"package example;\n{source}")

    def run(tool, *args):
        home = os.environ.get("JAVA_HOME")
        command = [f"{home}/bin/{tool}" if home else tool, *args]
        subprocess.run(command, cwd=folder, check=True, timeout=60)

    sources = [f"{name}.java" for name in SOURCES]
    run("javac", "-proc:none", "-cp", f"{SPARK_HOME}/jars/*", "-d", ".", *sources)
    run("jar", "cf", "own.jar", *(f"example/{name}.class" for name in OWN_CLASSES))
    run("jar", "cf", "library-1.0.jar", "example/Library.class")
    (folder / "ivy.xml").write_text(
        f"""<ivysettings><settings defaultResolver="here"/><resolvers><filesystem name="here">
        <artifact pattern="{folder}/[artifact]-[revision].[ext]"/>
        </filesystem></resolvers></ivysettings>"""
    )
    return [
        *("--jars", folder / "own*.jar", "--packages", "example:library:1.0"),
        *("--conf", f"spark.jars.ivySettings={folder / 'ivy.xml'}"),
        *("--conf", f"spark.jars.ivy={folder / 'ivy'}"),
        *("--conf", "spark.plugins=example.Plugin"),
        *("--conf", "spark.sql.extensions=example.Extension"),
    ]
