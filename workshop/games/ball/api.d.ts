import "modyard/sdk";

declare module "modyard/sdk" {
  interface ModApis {
    /** Spawn `games:ball/archetype/ball`, which is 1 m across. Players can dribble and kick it at once. */
    "games:ball": {
      signals: {
        /** A player has kicked or run into the ball with this uid. */
        played: { ball: number; player: string };
      };
    };
  }
}
