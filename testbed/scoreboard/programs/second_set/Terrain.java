/** Terrain N: N threads write the slope of each cell into one shared array, in alternate rows. */
public class Terrain {
    static final int SIDE = 2000;

    static void slopes(float[] height, float[] slope, int row) {
        for (int at = row * SIDE + 1; at < (row + 1) * SIDE - 1; at++) {
            double east = height[at + 1] - height[at - 1];
            double north = height[at + SIDE] - height[at - SIDE];
            slope[at] = (float) Math.atan(Math.sqrt(east * east + north * north) / 60);
        }
    }

    public static void main(String[] args) {
        float[] height = new float[SIDE * SIDE], slope = new float[SIDE * SIDE];
        for (int at = 0; at < height.length; at++) height[at] = at * 31 % 97;
        int threads = Integer.parseInt(args[0]);
        for (int thread = 0; thread < threads; thread++) {
            int first = 1 + thread;
            new Thread(() -> {
                while (true) {
                    for (int row = first; row < SIDE - 1; row += threads) slopes(height, slope, row);
                    System.out.println(1);
                }
            }).start();
        }
    }
}
