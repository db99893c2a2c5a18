/** Above the feet. It has a file of its own so that the page can place its camera before Rapier has loaded. */
export const EYE_HEIGHT = 1.6;
