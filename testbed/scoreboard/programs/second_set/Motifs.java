import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Motifs N: N threads search proteins with streams and patterns, which HotSpot compiles early on. */
public class Motifs {
    static final Pattern SITE = Pattern.compile("N[^P][ST][^P]|[RK]{2}.[ST]|C.{2,4}C");

    static void search() {
        String protein = new Random().ints(300000, 0, 20)
            .mapToObj(i -> "ACDEFGHIKLMNPQRSTVWY".substring(i, i + 1))
            .collect(Collectors.joining());
        while (true) {
            var found = SITE.matcher(protein).results()
                .collect(Collectors.groupingBy(site -> site.group().charAt(0), Collectors.counting()));
            System.out.println(Math.min(1, found.size()));
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < Integer.parseInt(args[0]); i++) new Thread(Motifs::search).start();
    }
}
