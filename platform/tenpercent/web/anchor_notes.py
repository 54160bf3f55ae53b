"""What the anchors page says of each model, after its summary. `_x` and `_{xy}` are subscripts."""

from typing import NamedTuple


class Notes(NamedTuple):
    formula: str
    idea: str


NOTES = {
    "global-mean": Notes(
        "μ", "It knows nothing of who is asking or about what, so its RMSE is the spread of the ratings."
    ),
    "user-mean": Notes(
        "the mean of r_{uj} over N(u)", "Some people are generous and some are harsh, whatever they rate."
    ),
    "item-mean": Notes(
        "the mean of r_{vi} over the users v", "It is the star rating that a shop shows to everyone."
    ),
    "bias": Notes(
        "μ + b_u + b_i",
        "Each offset is shrunk towards zero when few ratings support it. Most of what can be predicted is "
        "predicted here.",
    ),
    "time-bias": Notes(
        "μ + b_u + α_u dev_u(t) + b_{u,day} + (b_i + b_{i,bin})(c_u + c_{u,day}) + b_{i,freq}",
        "Users drift and have moods, items go in and out of fashion, and a rating given in a long sitting "
        "differs from one given fresh.",
    ),
    "item-knn": Notes(
        "b_{ui} + Σ s_{ij} (r_{uj} - b_{uj}) / (λ + Σ s_{ij})",
        "Two items are similar when the same users liked them more than expected. Netflix's own Cinematch "
        "was of this kind.",
    ),
    "user-knn": Notes(
        "b_{ui} + Σ s_{uv} (r_{vi} - b_{vi}) / (λ + Σ s_{uv})",
        "It is word of mouth: find people who agreed with you before, and ask them. Users overlap less "
        "than items, so it is noisier.",
    ),
    "learned-knn": Notes(
        "b_{ui} + Σ ((r_{uj} - b_{uj}) w_{ij} + c_{ij}) / √|N|",
        "The weights are fitted together rather than measured one by one, so three parts of a trilogy no "
        "longer count three times.",
    ),
    "mf": Notes(
        "μ + b_u + b_i + q_i · p_u",
        "Each dimension comes to stand for a matter of taste that nobody named. Gradient descent nudges "
        "two vectors for each rating.",
    ),
    "als": Notes(
        "μ + b_u + b_i + q_i · p_u",
        "With the items held still, each user's vector is a small regression, and the other way round. It "
        "alternates between the two.",
    ),
    "svdpp": Notes(
        "μ + b_u + b_i + q_i · (p_u + Σ y_j / √|N(u)|)",
        "Choosing to watch something says much, whatever the rating. That includes the pairs to predict, "
        "which are public.",
    ),
    "timesvdpp": Notes(
        "b_{ui}(t) + q_i · (p_u + α_u dev_u(t) + p_{u,day} + Σ y_j / √|N(u)|)",
        "Here b(t) is the time-bias model. Models like this one were at the heart of the blend that won "
        "the Netflix Prize.",
    ),
    "svdfeature": Notes(
        "μ + Σ b_f + (Σ q_f) · (Σ p_f)",
        "Each feature f, from an id to a genre or an age group, adds its own bias and vector, so an item "
        "that nobody has rated has both.",
    ),
    "neural": Notes(
        "w · ReLU(W [p_u, q_i] + a) + c",
        "A hidden layer replaces the dot product. It could learn any interaction, but has to learn from "
        "data what the dot product has built in.",
    ),
    "bayesian": Notes(
        "the mean over samples of μ + Σ w_f x_f + Σ (v_f · v_g) x_f x_g",
        "It averages many plausible models instead of trusting the best one, and infers its own penalties "
        "along the way.",
    ),
    "blend": Notes(
        "Σ w_m r_m, over the models m",
        "Different models err on different ratings, so a weighted mix beats each of them. The weights are "
        "fitted on ratings that the models had not seen.",
    ),
}
