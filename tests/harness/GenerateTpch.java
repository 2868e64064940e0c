import io.trino.tpch.TpchTable;
import java.io.PrintWriter;

/** Writes a TPC-H table to a file. Arguments: table, scale factor, path. */
public class GenerateTpch {
  public static void main(String[] arguments) throws Exception {
    var rows = TpchTable.getTable(arguments[0]).createGenerator(Double.parseDouble(arguments[1]), 1, 1);
    try (var file = new PrintWriter(arguments[2])) {
      rows.forEach(row -> file.println(row.toLine().replaceFirst("\\|$", "")));
    }
  }
}
