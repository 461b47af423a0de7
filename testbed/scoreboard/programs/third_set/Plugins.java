// Plugins fresh|once N: threads run a model that is a plug-in, loaded for each run or just once.
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.function.DoubleUnaryOperator;

public class Plugins {
    static double run(URLClassLoader loader) throws Exception {
        var model = loader.loadClass("Catchment").getConstructor().newInstance();
        return ((DoubleUnaryOperator) model).applyAsDouble(0.5);
    }

    static void sweep(boolean fresh) {
        try {
            URL[] folder = {Path.of("models").toUri().toURL()};
            var kept = new URLClassLoader(folder, null);
            while (true)
                try (var loader = fresh ? new URLClassLoader(folder, null) : null) {
                    if (run(fresh ? loader : kept) > 0) System.out.println(1);
                }
        } catch (Exception failure) {
            throw new IllegalStateException(failure);
        }
    }

    public static void main(String[] words) {
        for (int thread = 0; thread < Integer.parseInt(words[1]); thread++)
            new Thread(() -> sweep(words[0].equals("fresh"))).start();
    }
}
