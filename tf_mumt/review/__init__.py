"""For the person who checks a draft: warnings, confidence, review sheets and their corrections."""
