package intent

import "testing"

func TestAQuestionGetsOnlyTheFactsThatItNeeds(t *testing.T) {
	const facts = "- I want to visit Turin with Ben next year\n- My sister is called Ana\n- Lena's birthday is in May\n- I drive a 2014 Corolla\n- My dog is called Rex\n"
	model := withRealModel(t, newRouter()).Model(t.Context())
	for question, want := range map[string]string{
		"What is the capital of Italy?": "",
		"Who is my sister?":             "- My sister is called Ana",
		"Which oil does my car need?":   "- I drive a 2014 Corolla",
		"Who is Rex?":                   "- My dog is called Rex",
	} {
		if got, err := model.Relevant(t.Context(), facts, question, 400); got != want || err != nil {
			t.Errorf("%s got %q, %v", question, got, err)
		}
	}
}
